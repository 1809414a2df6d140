package bottlerocket_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

func TestCases(t *testing.T) { expect.Cases(t, "bottlerocket") }

func TestInspectReadsOtherToolsStyles(t *testing.T) {
	for name, data := range map[string]string{
		"quoted TOML keys": `[settings.kubernetes]
"cluster-name" = "prod"
"api-server" = "@URL"
"cluster-certificate" = "@CA"
"cluster-dns-ip" = ["10.100.0.10"]
"max-pods" = 58
[settings.kubernetes.node-labels]
"team" = "ml"
[settings.kubernetes.node-taints]
"gpu" = "yes:NoSchedule"
`,
	} {
		t.Run(name, func(t *testing.T) { expect.Registers(t, userdata.Bottlerocket, data) })
	}
}
