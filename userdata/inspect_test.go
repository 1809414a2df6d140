package userdata_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// withCluster fills in @CA and @URL.
func withCluster(s string) string {
	return strings.NewReplacer("@CA", sample.Cluster().CertificateAuthority, "@URL", sample.Cluster().Endpoint).Replace(s)
}

const (
	nodeConfigPart = "Content-Type: application/node.eks.aws\n\n" + sample.NodeConfig
	clusterPart    = nodeConfigPart + "spec:\n  cluster: {name: prod, apiServerEndpoint: '@URL', certificateAuthority: @CA, cidr: 10.100.0.0/16}\n"
	plainCall      = "#!/bin/bash\n/etc/eks/bootstrap.sh prod --apiserver-endpoint @URL --b64-cluster-ca @CA --dns-cluster-ip 10.100.0.10\n"
)

// Each sample registers with the same label, taint and maxPods.
var othersStyles = map[string]struct {
	family userdata.Family
	data   string
}{
	"variables for CA and endpoint": {userdata.AL2, `#!/bin/bash
set -e
CA=@CA
URL="@URL"
PODS=58
ARGS="--node-labels=team=ml --max-pods=${PODS}"
ARGS+=' --register-with-taints=gpu=yes:NoSchedule'
sudo /etc/eks/bootstrap.sh "prod" --kubelet-extra-args "$ARGS" \
    --b64-cluster-ca $CA \
    --apiserver-endpoint ${URL} --dns-cluster-ip 10.100.0.10
`},
	"parts with 7bit headers": {userdata.AL2023, strings.ReplaceAll(`Content-Type: multipart/mixed; boundary="EDGE"
MIME-Version: 1.0

--EDGE
Content-Transfer-Encoding: 7bit
Content-Type: application/node.eks.aws
Mime-Version: 1.0

---
`+sample.NodeConfig+`spec:
  kubelet:
    config: {maxPods: 58}
    flags: ["--node-labels=team=ml", "--register-with-taints=gpu=yes:NoSchedule"]

--EDGE
Content-Transfer-Encoding: 7bit
`+clusterPart+`
--EDGE--
`, "\n", "\r\n")},
	"quoted TOML keys": {userdata.Bottlerocket, `[settings.kubernetes]
"cluster-name" = "prod"
"api-server" = "@URL"
"cluster-certificate" = "@CA"
"cluster-dns-ip" = ["10.100.0.10"]
"max-pods" = 58
[settings.kubernetes.node-labels]
"team" = "ml"
[settings.kubernetes.node-taints]
"gpu" = "yes:NoSchedule"
`},
	"gzip with a random boundary": {userdata.AL2023, text.Gzip(withCluster("MIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=9c1e07d2f4ab\r\n\r\n" +
		"--9c1e07d2f4ab\r\nContent-Type: text/x-shellscript\r\nContent-Type: charset=\"us-ascii\"\r\n\r\n#!/bin/bash\ndate\n\r\n--9c1e07d2f4ab\r\n" + clusterPart +
		"  kubelet:\n    config:\n      maxPods: 58\n    flags:\n    - --node-labels=team=ml\n    - --register-with-taints=gpu=yes:NoSchedule\n\r\n--9c1e07d2f4ab--\r\n"))},
	"one script in an archive": {userdata.AL2, sample.Archive(sample.ScriptPart("", `#!/bin/bash
set -ex
/etc/eks/bootstrap.sh prod \
  --b64-cluster-ca @CA \
  --apiserver-endpoint @URL \
  --dns-cluster-ip 10.100.0.10 \
  --kubelet-extra-args '--max-pods=58 --node-labels=team=ml --register-with-taints="gpu=yes:NoSchedule"' \
  --use-max-pods false
`))},
	"a bare NodeConfig": {userdata.AL2023, "---\n" + strings.SplitN(clusterPart, "\n\n", 2)[1] +
		"  kubelet:\n    config: {maxPods: 58, registerWithTaints: [{key: gpu, value: 'yes', effect: NoSchedule}]}\n    flags: [--node-labels=team=ml]\n"},
	"PowerShell with variables": {userdata.Windows2022, `<powershell>
[string]$Bin = "$env:ProgramFiles\Amazon\EKS"
[string]$Name = 'Start-EKSBootstrap.ps1'
[string]$File = "$Bin\$Name"
$Extra = '--max-pods=58 --node-labels=team=ml --register-with-taints=gpu=yes:NoSchedule'
& $File -EKSClusterName prod -APIServerEndpoint "@URL" ` + "`" + `
  -Base64ClusterCA @CA -DNSClusterIP 10.100.0.10 -KubeletExtraArgs $Extra 3>&1 4>&1 5>&1 6>&1
</powershell>
`},
}

func TestInspectReadsOtherToolsStyles(t *testing.T) {
	for name, style := range othersStyles {
		t.Run(name, func(t *testing.T) {
			data := style.data
			if !text.IsGzip(data) {
				data = withCluster(data)
			}
			node, cluster := inspect(t, data), sample.Cluster()
			cluster.ServiceCIDR, cluster.DNS = node.Cluster.ServiceCIDR, []string{"10.100.0.10"}
			wantFaults(t, node.Findings, nil)
			equal(t, "family", style.family, node.Family)
			equal(t, "cluster", cluster, node.Cluster)
			equal(t, "labels", map[string]string{"team": "ml"}, node.Labels)
			equal(t, "taints", sample.Taints("gpu=yes:NoSchedule"), node.Taints)
			equal(t, "kubelet", `{"maxPods":58}`, asJSON(node.Kubelet))
		})
	}
}

func TestInspectReportsLosses(t *testing.T) {
	for name, c := range map[string]struct{ data, finding, says string }{
		"taint flag hides the list": {sample.Archive(nodeConfigPart+"spec: {kubelet: {flags: [--register-with-taints=a:NoSchedule]}}\n",
			clusterPart+"  kubelet: {config: {registerWithTaints: [{key: b, effect: NoExecute}]}}\n"), "warning setting-hidden:18", "b:NoExecute"},
		"second YAML document": {sample.Archive(clusterPart + "---\n" + sample.NodeConfig), "warning nodeconfig-lost:12", "first YAML document"},
		"nested NodeConfig": {sample.Archive(clusterPart, "Content-Type: multipart/mixed; boundary=C\n\n--C\n"+nodeConfigPart+"--C--\n"),
			"warning nodeconfig-lost:16", "nested"},
		"script sorts after the bootstrap": {sample.Archive(sample.ScriptPart("setup.sh", "#!/bin/sh\ndate\n"), sample.ScriptPart("", plainCall)), "warning script-order:5", "setup.sh"},
		"text outside ASCII":               {sample.Archive(sample.ScriptPart("", plainCall+"echo é\n")), "warning encoding:9", "mangles"},
		"blank line before the headers":    {"\n" + sample.Archive(sample.ScriptPart("", plainCall)), "error mime-invalid:1", "white space"},
		"option with an equals sign":       {strings.Replace(plainCall, "prod", "prod --use-max-pods=false", 1), "error bootstrap-arg:2", "ignores"},
		"second call":                      {plainCall + "/etc/eks/bootstrap.sh prod\n", "warning bootstrap-called:3", "lost"},
		"no bootstrap":                     {"#!/bin/sh\ndate\n", "warning bootstrap-missing:1", "joins"},
	} {
		t.Run(name, func(t *testing.T) {
			wantFaults(t, inspect(t, withCluster(c.data)).Findings, []string{c.finding}, c.says)
		})
	}
}

func TestInspectWarnsOfAPostBootstrapUnitThatRerunsNodeadm(t *testing.T) {
	config := userdata.Config{Family: userdata.AL2023, Cluster: sample.Cluster(), PostBootstrap: sample.Documents("#!/bin/sh\ndate\n")}
	current := render(t, config).Text
	wantFaults(t, inspect(t, current).Findings, nil)
	node := inspect(t, strings.Replace(current, "--job-mode=ignore-requirements ", "", 1))
	wantFaults(t, node.Findings, []string{"warning setting-overridden:7"}, "nodeadm-config")
	equal(t, "scripts after", []string{"#!/bin/sh\ndate\n"}, scriptsOf(node, userdata.AfterBootstrap))
}

func TestInspectDoesNotGuess(t *testing.T) {
	node := inspect(t, "#!/bin/bash\nZONE=$(cat /etc/zone)\nif true; then PODS=5; fi\n/etc/eks/bootstrap.sh prod --kubelet-extra-args \"--node-labels=zone=$ZONE,a=b --max-pods=$PODS\"\n")
	equal(t, "labels", map[string]string{"zone": userdata.Unknown, "a": "b"}, node.Labels)
	equal(t, "unknown", []string{"the label zone", "the kubelet field maxPods"}, node.Unknown)
	wantFaults(t, node.Findings, nil)
}

func TestInspectUnwraps(t *testing.T) {
	plain := withCluster(plainCall)
	encoded, packed := base64.StdEncoding.EncodeToString([]byte(plain)), text.Gzip(plain)
	for data, size := range map[string]int{
		plain: len(plain), encoded: len(plain), encoded[:76] + "\r\n" + encoded[76:] + "\r\n": len(plain),
		packed: len(packed), base64.StdEncoding.EncodeToString([]byte(packed)): len(packed),
		fmt.Sprintf(`{"InstanceId": "i-1", "UserData": {"Value": %q}}`, encoded):                                           len(plain),
		fmt.Sprintf(`{"LaunchTemplateVersions": [{"VersionNumber": 1, "LaunchTemplateData": {"UserData": %q}}]}`, encoded): len(plain),
	} {
		if node := inspect(t, data); node.Text != plain || node.Size != size {
			t.Errorf("%.40q: size %d, text %.40q", data, node.Size, node.Text)
		}
	}
}

func TestStale(t *testing.T) {
	node := inspect(t, withCluster(sample.Archive(clusterPart)))
	wantFaults(t, node.Stale(sample.Cluster()), nil)
	actual := userdata.Cluster{Endpoint: "https://new.example.com", CertificateAuthority: "bmV3", ServiceCIDR: "172.20.0.0/16"}
	wantFaults(t, node.Stale(actual), []string{"error cluster-stale", "error cluster-stale", "error cluster-stale"}, "endpoint", "CA", "CIDR")
}
