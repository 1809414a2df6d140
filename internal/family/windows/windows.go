// Package windows reads and writes the user data of Windows nodes: one PowerShell
// block that ends in a call of the bootstrap script.
package windows

import (
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/powershell"
)

// Codec implements family.Codec.
type Codec struct{}

// NewEncoder implements family.Codec.
func (Codec) NewEncoder() family.Encoder { return new(encoder) }

const snatOption = "-ExcludedSnatCIDRs"

// options are the parameters of Start-EKSBootstrap.ps1.
var options = family.Options{Dashes: "-", Abbreviated: true, Switches: []string{"-Verbose", "-Debug"}, Settings: map[string]string{
	"-EKSClusterName": "cluster.name", "-APIServerEndpoint": "cluster.endpoint", "-Base64ClusterCA": "cluster.certificateAuthority",
	"-KubeletExtraArgs": "kubeletFlags", "-DNSClusterIP": "cluster.dns", "-ServiceCIDR": "cluster.serviceCIDR",
	"-KubeProxyExtraArgs": "", snatOption: "", "-ContainerRuntime": "", "-Endpoint": "",
	// The parameters that PowerShell gives every script with [CmdletBinding()].
	"-Verbose": "", "-Debug": "", "-ErrorAction": "", "-WarningAction": "", "-InformationAction": "",
}}

const (
	callPrefix = `[string]$EKSBootstrapScriptFile = "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1"` + "\n& $EKSBootstrapScriptFile"
	gate       = "if (-not $?) { exit 1 }\n"
	// Each later script is a block of its own, in which param and return still work.
	postOpen, postClose = ". { # udgen: post-bootstrap\n", "\n} # udgen: end\n"
)

func checkSibling(r *diag.Report, f *family.Family, tag powershell.Tag) {
	powershell.CheckNoTags(r, tag.At, tag.Body)
	switch {
	case tag.Name == powershell.TagPersist && strings.EqualFold(strings.TrimSpace(tag.Body), "true"):
		r.Warnf(tag.At, diag.PowerShellPersist, "with <persist>, the bootstrap runs again at each boot").
			Hint("remove the tag, and use a scheduled task for what must repeat")
	case tag.Name == "detach" && f.OldLaunchAgent:
		r.Warnf(tag.At, diag.PartIgnored, "the launch agent of %s ignores <detach>", f).Hint("remove the tag")
	}
}
