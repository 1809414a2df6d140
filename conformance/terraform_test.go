package conformance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/sample"
)

// No provider can be had offline, so the test plays the external data source:
// it runs each example's program, and wants flat strings for every key in use.
func TestTerraformExamples(t *testing.T) {
	command(t, "tofu", "fmt", "-check", "-diff", "-recursive", "examples/terraform").exits(t, 0)
	cluster := sample.Cluster()
	for _, example := range []string{"asg", "managed", "eks-module"} {
		folder := filepath.Join(sample.Root(), "examples", "terraform", example)
		source := string(must(os.ReadFile(folder + "/main.tf"))(t))
		program := regexp.MustCompile(`(?s)program = (\[.*?),\n  \]`).FindStringSubmatch(source)[1] + "]"
		for reference, value := range map[string]string{
			"name": cluster.Name, "endpoint": cluster.Endpoint, "version": "1.33",
			"certificate_authority[0].data":                  cluster.CertificateAuthority,
			"kubernetes_network_config[0].service_ipv4_cidr": cluster.ServiceCIDR,
		} {
			program = strings.ReplaceAll(program, "data.aws_eks_cluster.this."+reference, `"`+value+`"`)
		}
		var args []string
		var result map[string]string
		check(t, json.Unmarshal([]byte(strings.ReplaceAll(program, "${path.module}", folder)), &args))
		check(t, json.Unmarshal([]byte(command(t, args...).exits(t, 0)), &result))
		for _, use := range regexp.MustCompile(`user_data\.result\.(\w+)`).FindAllStringSubmatch(source, -1) {
			if result[use[1]] == "" {
				t.Errorf("%s uses %s, which the result lacks", example, use[1])
			}
		}
		var parts []map[string]string
		check(t, json.Unmarshal([]byte(result["parts"]), &parts))
		equal(t, "types", []string{scriptType, nodeConfigType}, []string{parts[0]["content_type"], parts[1]["content_type"]})
		says(t, parts[1]["content"], "maxPods: 58")
	}
}
