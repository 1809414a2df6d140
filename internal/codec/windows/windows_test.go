package windows_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

func TestCases(t *testing.T) { expect.Cases(t, "windows") }

func TestInspectReadsOtherToolsStyles(t *testing.T) {
	for name, data := range map[string]string{
		"PowerShell with variables": `<powershell>
[string]$Bin = "$env:ProgramFiles\Amazon\EKS"
[string]$Name = 'Start-EKSBootstrap.ps1'
[string]$File = "$Bin\$Name"
$Extra = '--max-pods=58 --node-labels=team=ml --register-with-taints=gpu=yes:NoSchedule'
& $File -EKSClusterName prod -APIServerEndpoint "@URL" ` + "`" + `
  -Base64ClusterCA @CA -DNSClusterIP 10.100.0.10 -KubeletExtraArgs $Extra 3>&1 4>&1 5>&1 6>&1
</powershell>
`,
	} {
		t.Run(name, func(t *testing.T) { expect.Registers(t, userdata.Windows2022, data) })
	}
}
