package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// loadAll reads the groups in -f and more paths, and applies the flags to them.
func (a *app) loadAll(f *groupFlags, stdin io.Reader, more ...string) (nodegroup.Input, error) {
	paths := slices.Concat(more, f.paths)
	if len(paths) == 0 && !f.describesGroup() {
		return nodegroup.Input{}, terminal.Usagef("name the input with -f, or describe a group with flags such as --family")
	}
	if f.apply == nil {
		f.apply, f.faults = f.override(a.stdin)
	}
	input, _ := nodegroup.Load(paths, nodegroup.Options{Stdin: stdin, FilesRoot: f.filesRoot, Override: f.apply})
	input.Findings = slices.Concat(f.faults, input.Findings)
	return input, nil
}

func (f *groupFlags) wants(g *nodegroup.Group) bool {
	return f.name == "" || f.name == g.Name || f.name == g.File+":"+g.Name
}

// pick keeps the groups that --name asks for.
func (f *groupFlags) pick(input nodegroup.Input) nodegroup.Input {
	all := input.Groups
	input.Groups = slices.DeleteFunc(slices.Clone(all), func(g *nodegroup.Group) bool { return !f.wants(g) })
	if len(input.Groups) == 0 && len(all) > 0 {
		input.Findings = append(input.Findings, userdata.Finding{
			Severity: userdata.Error, Code: diag.NoGroup, Message: fmt.Sprintf("there is no group called %q", f.name), Hint: "the groups are " + namesOf(all),
		})
	}
	return input
}

func namesOf(groups []*nodegroup.Group) string {
	const most = 50
	var names []string
	for _, g := range groups[:min(len(groups), most)] {
		names = append(names, g.ID())
	}
	if len(groups) > most {
		names = append(names, fmt.Sprintf("and %d more", len(groups)-most))
	}
	return strings.Join(names, ", ")
}

// load is loadAll, with --name and --discover applied.
func (a *app) load(ctx context.Context, f *groupFlags, more ...string) (nodegroup.Input, error) {
	input, err := a.loadAll(f, a.stdin, more...)
	if err != nil {
		return input, err
	}
	input = f.pick(input)
	return input, a.discover(ctx, f, &input)
}

// only returns the one group that a command needs.
func only(input nodegroup.Input) (*nodegroup.Group, error) {
	switch {
	case len(input.Groups) == 1:
		return input.Groups[0], nil
	case len(input.Groups) == 0:
		return nil, input.Findings
	}
	return nil, append(input.Findings, userdata.Finding{
		Severity: userdata.Error, Code: diag.Ambiguous, Hint: "pick one with --name",
		Message: fmt.Sprintf("this command takes one group, and the input has %d: %s", len(input.Groups), namesOf(input.Groups)),
	})
}

// discover asks AWS, if --discover allows it, for what the groups leave open.
func (a *app) discover(ctx context.Context, f *groupFlags, input *nodegroup.Input) error {
	if !f.discover || input.Findings.Err() != nil {
		return nil
	}
	client, err := a.aws.connect(ctx)
	if err != nil {
		return err
	}
	clusters := map[string]userdata.Cluster{}
	for _, g := range input.Groups {
		name := g.Config.Cluster.Name
		described, known := clusters[name]
		if !known {
			described, err = client.DescribeCluster(ctx, name)
		}
		if err == nil {
			clusters[name] = described
			g.Describe(described)
			g.Config, err = client.ResolveMaxPods(ctx, g.Config, g.Launch)
		}
		if faults, inInput := errors.AsType[userdata.Findings](err); inInput {
			input.Findings, err = append(input.Findings, g.Locate(faults)...), nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// placeholdersAsNote is for the commands whose output no node gets. One note
// speaks for all groups.
func placeholdersAsNote(all userdata.Findings) userdata.Findings {
	noted := false
	kept := all[:0]
	for _, f := range all {
		if f.Code == diag.ClusterPlaceholder {
			if noted {
				continue
			}
			f.Severity, f.Message, f.Excerpt, noted = userdata.Note, "placeholders stand in for the cluster's details", "", true
		}
		kept = append(kept, f)
	}
	return kept
}

func refuse(code diag.Code, hint, format string, args ...any) error {
	return findings.Refuse(diag.Place{}, code, hint, format, args...)
}
