package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/verb/ignore"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func (a *app) validate() *cobra.Command {
	command := &cobra.Command{
		Use:   "validate [PATH...]",
		Short: "Report what would be lost, or would break the node",
		Long: `Check every group in manifests, Terraform, CloudFormation, Helm charts and Kustomize
overlays. Errors exit 1, and so does input with no group. The last line says "ok"
only if udgen could read every file and knew every value that a check needs.
With no path it reads the current directory.`,
		Example: `  udgen validate .
  udgen validate --base origin/main .
  udgen validate --upgrade-to 1.37 .
  terraform show -json plan | udgen validate -
  udgen validate --strict --ignore kubelet-default-lost -o github nodes/
  helm template ./karpenter-pools | udgen validate -f -`,
	}

	output, compress := addOutput(command, "text", "json", "github", "sarif"), addCompress(command)
	upgradeTo := command.Flags().String("upgrade-to", "", "print only what an upgrade to this Kubernetes `version` would break")
	base := command.Flags().String("base", "", "print only the findings that this git `ref` does not have")
	command.MarkFlagsMutuallyExclusive("base", "upgrade-to")
	flags := a.addGroupFlags(command, allGroupFlags())
	flags.allowsVariables = true
	flags.readWholeRepositories()
	flags.placeholders = group.NotePlaceholders
	flags.shortenHelp(command)

	command.RunE = a.run(func(ctx context.Context, paths []string) error {
		isUpgrade := command.Flags().Changed("upgrade-to")
		target, err := parseUpgradeTarget(*upgradeTo)
		if isUpgrade && err != nil {
			return err
		}

		a.keepStdin()
		paths = flags.orDirectory(paths)
		input, err := a.load(ctx, flags, paths...)
		if err != nil {
			return err
		}

		var groups []*group.Group
		for _, g := range input.Groups {
			g.Config.Compression = userdata.Compression(*compress)
			groups = append(groups, (*group.Group)(g))
		}

		if isUpgrade {
			return a.validateUpgrade(*output, input, groups, target)
		}

		all, unknown := group.Validate(groups, input.Findings)
		all, ofComments := ignore.Apply(all, input.Groups, a.stdinCopy.String())
		if hasEveryGroup := flags.name == ""; hasEveryGroup {
			all = append(all, ofComments...)
		}

		run := validation{Findings: a.applyValidateFlags(all), coverage: coverageOf(input, unknown)}
		if command.Flags().Changed("base") {
			return a.validateBase(ctx, flags, *base, *output, paths, input, run)
		}
		return a.printValidation(*output, run, tally(run.Findings))
	})
	return command
}

// applyValidateFlags can also ignore one error, for a pipeline that passes every Terraform plan through udgen.
func (a *app) applyValidateFlags(all userdata.Findings) userdata.Findings {
	if slices.Contains(a.ignored, finding.NoGroup) {
		all = lo.Reject(all, func(f userdata.Finding, _ int) bool { return f.Code == finding.NoGroup })
	}
	return a.applyFindingFlags(all)
}

// validation is the JSON of a run.
type validation struct {
	Findings userdata.Findings `json:"findings"`
	coverage
	Upgrade *upgradeSummary `json:"upgrade,omitempty"`
	Base    *baseSummary    `json:"base,omitempty"`
}

// coverage is what a run checked, and what it could not.
type coverage struct {
	Checked struct {
		Groups int `json:"groups"`
		Files  int `json:"files"`
	} `json:"checked"`
	// Skipped has the paths of files, and Unknown the names of the values that kept a check from running.
	Skipped []string `json:"skipped"`
	Unknown []string `json:"unknown"`
}

// coverageOf goes by the findings before --ignore, which hides a warning but does not make udgen read the file.
func coverageOf(input nodegroup.Input, unknownInGroups []string) coverage {
	c := coverage{Skipped: []string{}, Unknown: lo.Union(input.Unknown, unknownInGroups)}
	slices.Sort(c.Unknown)

	for _, f := range input.Findings {
		if f.Code == finding.FileSkipped {
			c.Skipped = append(c.Skipped, f.File)
		}
	}
	c.Skipped = lo.Uniq(c.Skipped)

	c.Checked.Groups = len(input.Groups)
	c.Checked.Files = input.Files
	return c
}

// printValidation ends with what the run has found, in words.
func (a *app) printValidation(form string, run validation, found string) error {
	if form == "json" {
		return cmp.Or(writeJSON(a.stdout, run), failIfErrors(run.Findings))
	}

	a.printFindings(form, run.Findings)
	a.stderr.Printf("%s\n", present.Printable(run.scope()+": "+run.verdict(found)))
	return failIfErrors(run.Findings)
}

// scope starts the last line of a run.
func (c coverage) scope() string {
	checked := "checked " + count(c.Checked.Groups, "group")
	if c.Checked.Files > 0 {
		checked += " in " + count(c.Checked.Files, "file")
	}
	if len(c.Skipped) > 0 {
		checked += ", and skipped " + count(len(c.Skipped), "file")
	}
	return checked
}

// verdict ends the last line of a run. found says what the run found, and is "" for nothing.
func (c coverage) verdict(found string) string {
	clean := "ok"
	if len(c.Skipped) > 0 || len(c.Unknown) > 0 || c.Checked.Groups == 0 {
		clean = "no faults found"
	}
	verdict := cmp.Or(found, clean)

	if len(c.Unknown) > 0 {
		verdict += fmt.Sprintf(", %s unknown (%s)", count(len(c.Unknown), "value"), nameSome(c.Unknown))
	}
	return verdict
}

func nameSome(names []string) string {
	const most = 10
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
