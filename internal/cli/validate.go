package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func (a *app) validate() *cobra.Command {
	command := &cobra.Command{
		Use:   "validate [PATH...]",
		Short: "Report what would be lost, or would break the node",
		Long:  "Check every group, and print the findings that render would give. Errors exit 1.",
		Example: `  udgen validate .
  terraform show -json plan | udgen validate -
  udgen validate --strict --ignore kubelet-default-lost -o github nodes/
  helm template ./karpenter-pools | udgen validate -f -`,
	}
	output, compress := addOutput(command, "text", "json", "github"), addCompress(command)
	flags := a.addGroupFlags(command, allGroupFlags())
	flags.allowsVariables = true
	command.RunE = a.run(func(ctx context.Context, paths []string) error {
		input, err := a.load(ctx, flags, paths...)
		if err != nil {
			return err
		}
		for _, group := range input.Groups {
			group.Config.Compression = userdata.Compression(*compress)
		}
		all := a.applyFindingFlags(placeholdersAsNote(input.Validate()))
		return cmp.Or(a.printFindings(*output, all, summary(input)), failIfErrors(all))
	})
	return command
}

// summary says what was looked at, and what was not.
func summary(input nodegroup.Input) string {
	checked := count(len(input.Groups), "group")
	if input.Files > 0 {
		checked += " in " + count(input.Files, "file")
	}
	if input.Skipped > 0 {
		checked += ", and skipped " + count(input.Skipped, "file")
	}
	return checked
}

// printFindings is for the commands whose result is their findings.
func (a *app) printFindings(form string, all userdata.Findings, checked string) error {
	switch form {
	case "json":
		return writeJSON(a.stdout, map[string]userdata.Findings{"findings": all})
	case "github":
		a.stdout.Printf("%s", findings.GitHub(a.forPeople(all)))
	default:
		a.stdout.Printf("%s", findings.Text(a.forPeople(all), terminal.Colour(a.stdout.Stream)))
	}
	counts := map[userdata.Severity]int{}
	for _, f := range all {
		counts[f.Severity]++
	}
	var tally []string
	for _, severity := range []userdata.Severity{userdata.Error, userdata.Warning} {
		if counts[severity] > 0 {
			tally = append(tally, count(counts[severity], string(severity)))
		}
	}
	a.stderr.Printf("checked %s: %s\n", checked, cmp.Or(strings.Join(tally, ", "), "ok"))
	return nil
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
