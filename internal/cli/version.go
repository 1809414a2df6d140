package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/catalog/release"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/input/terraform/eksmodule"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/terminal"
)

func (a *app) version() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print udgen's version, and the versions that its checks cover",
		Example: "  udgen version",
		Args:    cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			a.printVersion()
			a.stdout.Printf("\nIts checks cover:\n%s", present.Table(coveredVersions()))
		},
	}
}

func (a *app) printVersion() { a.stdout.Printf("udgen %s\n", terminal.Version()) }

func coveredVersions() [][]string {
	karpenter := fmt.Sprintf("%s to %s (CRDs up to %s)", karpenterversion.Oldest, karpenterversion.Newest, karpenterversion.NewestWithCRDs)

	return [][]string{
		{"Kubernetes", fmt.Sprintf("1.%d to 1.%d", kubelet.FirstMinor, kubelet.LastMinor)},
		{"Karpenter", karpenter},
		{family.AL2023, "up to " + release.Newest(family.AL2023)},
		{family.Bottlerocket, "up to " + release.Newest(family.Bottlerocket)},
		{"terraform-aws-eks", "up to " + eksmodule.NewestVersion()},
	}
}
