package kubelet_test

import "testing"

func TestFlagsThatTheNodeCannotHave(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "--containerd=a\n# Windows2022", Want: flagRefused, Says: "does not exist on Windows", Right: "--containerd=a"},
		{
			Wrong: "--storage-driver-db=${X}\n# Windows2022",
			Want:  flagRefused,
			Says:  "does not exist on Windows",
			Right: "--storage-driver-db=a",
		},
		{
			Wrong: "--event-storage-age-limit=a\n# Windows2022",
			Want:  flagRefused,
			Says:  "does not exist on Windows",
			Right: "--event-storage-age-limit=a",
		},
		{Wrong: "--windows-service", Want: flagRefused, Says: "does not exist on Linux", Right: "--windows-service\n# Windows2022"},
		{
			Wrong: "--windows-priorityclass=a",
			Want:  flagRefused,
			Says:  "does not exist on Linux",
			Right: "--windows-priorityclass=a\n# Windows2022",
		},
		{Wrong: "--help", Want: flagRefused, Says: "print a text and exit", Right: "--v=2"},
		{Wrong: "--version=true", Want: flagRefused, Says: "print a text and exit", Right: "--version=false"},
		{
			Wrong: "--exit-on-lock-contention",
			Want:  flagRefused,
			Says:  "needs --lock-file",
			Right: "--exit-on-lock-contention --lock-file=/a",
		},
		{Wrong: "--exit-on-lock-contention=true", Want: flagRefused, Says: "needs --lock-file", Right: "--exit-on-lock-contention=false"},
	})
}

func TestValuesOfFlags(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "--enable-load-reader=yes", Want: flagRefused, Says: "true or false", Right: "--enable-load-reader=1"},
		{Wrong: "--maximum-dead-containers=1.5", Want: flagRefused, Says: "an integer", Right: "--maximum-dead-containers=-1"},
		{Wrong: "--housekeeping-interval=30", Want: flagRefused, Says: "a duration", Right: "--housekeeping-interval=30s"},
		{Wrong: "--global-housekeeping-interval=0s", Want: flagRefused, Says: "above 0s", Right: "--global-housekeeping-interval=1ns"},
		{
			Wrong: "--minimum-container-ttl-duration=-1ns",
			Want:  flagRefused,
			Says:  "at least 0s",
			Right: "--minimum-container-ttl-duration=0s",
		},
		{Wrong: "--cloud-provider=aws\n# 1.27", Want: flagRefused, Says: "must be external", Right: "--cloud-provider=aws\n# 1.26"},
		{
			Wrong: "--cloud-provider=aws\n# any-version",
			Want:  flagRefused,
			Says:  "must be external",
			Right: "--cloud-provider=\n# any-version",
		},
		{Wrong: "--cloud-provider=gce\n# 1.26", Want: flagRefused, Says: "must be external", Right: "--cloud-provider=external\n# 1.26"},
		{Wrong: "--root-dir=kubelet", Want: flagRefused, Says: "an absolute path", Right: "--root-dir=/kubelet"},
		{Wrong: "--root-dir=C:/kubelet", Want: flagRefused, Says: "an absolute path", Right: "--root-dir=C:/kubelet\n# Windows2022"},
		{
			Wrong: "--image-credential-provider-config=",
			Want:  flagRefused,
			Says:  "must be a path",
			Right: "--image-credential-provider-config=/etc/eks/image-credential-provider/config.json",
		},
		{Wrong: "--vmodule=a=1,b", Want: flagRefused, Says: "pattern=N", Right: "--vmodule=a=1,b=2"},
		{Wrong: "--vmodule==1", Want: flagRefused, Says: "pattern=N", Right: "--vmodule=a=1"},
		{Wrong: "--node-ip=10.0.0.1,10.0.0.2", Want: flagRefused, Says: "one of each IP family", Right: "--node-ip=10.0.0.1,fd00::1"},
		{Wrong: "--node-ip=fd00::1,fd00::2", Want: flagRefused, Says: "one of each IP family", Right: "--node-ip=10.0.0.1,eth0"},
	})
}

func TestFlagsThatDependOnTheNode(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "--kubeconfig=/a", Want: mayNotJoin, Says: "unless the node has /a", Right: "--kubeconfig=/var/lib/kubelet/kubeconfig"},
		{Wrong: "--config-dir=/a", Want: mayNotJoin, Says: "unless the node has /a", Right: "--config-dir=/a\n# a script makes /a"},
		{Wrong: "--hostname-override=a", Want: mayNotJoin, Says: "its IAM identity", Right: "--hostname-override=${X}"},
	})
}
