package cli

import (
	"context"
	"io"
	"path"
	"slices"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/secret"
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
	for _, pattern := range f.excluded {
		if _, err := path.Match(pattern, ""); err != nil {
			return nodegroup.Input{}, terminal.Usagef("--exclude %q: %w", pattern, err)
		}
	}
	if f.apply == nil {
		var err error
		if f.filled, err = f.readVariables(a.stdin); err != nil {
			return nodegroup.Input{}, err
		}
		f.apply, f.reported = f.override(a.stdin)
	}
	options := f.options(stdin)
	options.Override = f.apply
	input, _ := nodegroup.Load(paths, options)
	a.secrets.Learn(func() []secret.Value { return append(inspect.ValuesOfGroups(input.Groups...), f.namedValues()...) })
	input.Findings = slices.Concat(f.reported, input.Findings)
	return input, nil
}

// load is loadAll, with --name and --discover applied.
func (a *app) load(ctx context.Context, f *groupFlags, more ...string) (nodegroup.Input, error) {
	input, err := a.loadAll(f, a.stdin, more...)
	if err != nil {
		return input, err
	}
	input = input.Pick(f.name)
	return input, a.discover(ctx, f, &input)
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
	return inspect.Discover(ctx, client, input)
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
			f.Severity, f.Message, f.Excerpt, noted = userdata.Note, "placeholder cluster details are used", "", true
		}
		kept = append(kept, f)
	}
	return kept
}

func refuse(code diag.Code, hint, format string, args ...any) error {
	return findings.Refuse(diag.Place{}, code, hint, format, args...)
}
