package kubelet_test

import "testing"

func TestFilesThatTheNodeMayLack(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "tlsCertFile: /a.crt",
			Want:  mayNotJoin,
			Says:  "unless the node has /a.crt",
			Right: "tlsCertFile: /a.crt # a script writes /a.crt",
		},
		{
			Wrong: "tlsPrivateKeyFile: /a.key",
			Want:  mayNotJoin,
			Says:  "unless the node has /a.key",
			Right: "tlsPrivateKeyFile: /a.key # Windows2022",
		},
		{Wrong: "cgroupRoot: /pods", Want: mayNotJoin, Says: "create it in your user data", Right: "cgroupRoot: /"},
		{Wrong: "--client-ca-file=/ca.crt", Want: mayNotJoin, Says: "/ca.crt", Right: "--client-ca-file=/etc/kubernetes/pki/ca.crt"},
		{
			Wrong: "containerRuntimeEndpoint: unix:///run/other.sock",
			Want:  mayNotJoin,
			Says:  "other.sock",
			Right: "containerRuntimeEndpoint: unix:///run/containerd/containerd.sock",
		},
		{Wrong: "imageServiceEndpoint: other", Want: mayNotJoin, Says: "unless the node has other", Right: `imageServiceEndpoint: ""`},
	})
}

func TestWhatDependsOnTheInstanceOrTheCluster(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "address: 10.9.9.9", Want: mayNotJoin, Says: "has the address 10.9.9.9", Right: "address: 0.0.0.0"},
		{Wrong: "rotateCertificates: true", Want: mayNotJoin, Says: "waits for a client certificate", Right: "rotateCertificates: false"},
		{Wrong: "kubeReserved: {cpu: 8001m}", Want: mayNotJoin, Says: "kubeReserved.cpu is 8001m", Right: "kubeReserved: {cpu: 8000m}"},
		{Wrong: "systemReserved: {memory: 32769Mi}", Want: mayNotJoin, Says: "check its unit", Right: "systemReserved: {memory: 32Gi}"},
		{
			Wrong: "evictionHard: {memory.available: 33Gi}",
			Want:  mayNotJoin,
			Says:  "check its unit",
			Right: "evictionHard: {nodefs.available: 33Gi}",
		},
		{Wrong: "reservedSystemCPUs: 0,7-8 # AL2", Want: mayNotJoin, Says: "has 9 CPUs", Right: "reservedSystemCPUs: 0-7 # AL2"},
	})
}

func TestCgroups(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "cgroupDriver: cgroupfs", Want: ignored, Says: "containerd uses the cgroup driver systemd", Right: "cgroupDriver: systemd"},
		{Wrong: "cgroupDriver: cgroupfs # AL2", Want: ignored, Says: `"cgroupfs"`, Right: "cgroupDriver: cgroupfs # Windows2022"},
		{Wrong: "failCgroupV1: true # AL2", Says: "the image has v1", Right: "failCgroupV1: false # AL2"},
		{Wrong: "singleProcessOOMKill: false # AL2", Says: "the image has v1", Right: "singleProcessOOMKill: true # AL2"},
		{
			Wrong: "memorySwap: {swapBehavior: LimitedSwap} # AL2",
			Says:  "the image has v1",
			Right: "memorySwap: {swapBehavior: NoSwap} # AL2",
		},
		{Wrong: "failCgroupV1: true", Want: "note depends-on-node:1", Says: "needs cgroup v2", Right: "failCgroupV1: true # Bottlerocket"},
	})
}

func TestFieldsForLinuxOnly(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "singleProcessOOMKill: true # Windows2022", Says: "not supported on Windows", Right: "singleProcessOOMKill: true"},
		{
			Wrong: "userNamespaces: {idsPerPod: 65536} # Windows2022",
			Says:  "not supported on Windows",
			Right: "userNamespaces: {idsPerPod: 65536}",
		},
	})
}
