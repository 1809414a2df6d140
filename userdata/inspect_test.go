package userdata_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

func TestInspectUnwraps(t *testing.T) {
	plain := sample.WithCluster(sample.PlainCall)
	encoded, packed := base64.StdEncoding.EncodeToString([]byte(plain)), packing.Gzip(plain)
	for data, size := range map[string]int{
		plain: len(plain), encoded: len(plain), encoded[:76] + "\r\n" + encoded[76:] + "\r\n": len(plain),
		packed: len(packed), base64.StdEncoding.EncodeToString([]byte(packed)): len(packed),
		fmt.Sprintf(`{"InstanceId": "i-1", "UserData": {"Value": %q}}`, encoded):                                           len(plain),
		fmt.Sprintf(`{"LaunchTemplateVersions": [{"VersionNumber": 1, "LaunchTemplateData": {"UserData": %q}}]}`, encoded): len(plain),
	} {
		if node := expect.Inspected(t, data); node.Text != plain || node.Size != size {
			t.Errorf("%.40q: size %d, text %.40q", data, node.Size, node.Text)
		}
	}
}

func TestStale(t *testing.T) {
	node := expect.Inspected(t, sample.WithCluster(sample.Archive(sample.ClusterPart)))
	expect.Findings(t, node.Stale(sample.Cluster()), nil)
	actual := userdata.Cluster{Endpoint: "https://new.example.com", CertificateAuthority: "bmV3", ServiceCIDR: "172.20.0.0/16"}
	expect.Findings(t, node.Stale(actual), []string{"error cluster-stale", "error cluster-stale", "error cluster-stale"}, "endpoint", "CA",
		"CIDR")
}
