package cli

import (
	"context"
	"io"
	"path/filepath"
	"slices"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
)

// loadAll reads the groups in -f and more paths, and applies the flags to them.
func (a *app) loadAll(f *groupFlags, stdin io.Reader, more ...string) (nodegroup.Input, error) {
	paths := slices.Concat(more, f.paths)
	namesImage := f.set.Changed("family") || f.set.Changed("ami") // without which flags alone make no group
	if len(paths) == 0 && !namesImage && f.configFor(nil) != "" {
		paths = []string{filepath.Dir(f.config)} // which is the working directory if no file is named
	}
	if len(paths) == 0 && !f.describesGroup() {
		return nodegroup.Input{}, terminal.Usagef("name a file or a directory, or describe a group with flags such as --family")
	}
	if err := f.readOnce(a.stdin); err != nil {
		return nodegroup.Input{}, err
	}

	options := f.options(stdin)
	options.Override = f.apply
	ofConfig := a.configure(f, &options, paths)
	if ofConfig.Err() != nil {
		return nodegroup.Input{Findings: ofConfig}, nil
	}

	input, _ := nodegroup.Load(paths, options) // its errors are among its findings
	input.Findings = slices.Concat(f.findings, ofConfig, input.Findings)

	a.secrets.Learn(func() []secret.Value { return append(inspect.ValuesOfGroups(input.Groups...), namedValues(options)...) })
	return input, nil
}

// orDirectory is the current directory if there is no path, unless flags describe a group. Those about the cluster alone do not.
func (f *groupFlags) orDirectory(paths []string) []string {
	isGiven := func(flag groupFlag) bool { return f.set.Changed(flag.name) }
	describesGroup := slices.ContainsFunc(slices.Concat(userDataFlags(), setupFlags(), launchFlags()), isGiven)

	if len(paths)+len(f.paths) > 0 || describesGroup {
		return paths
	}
	return []string{filepath.Dir(f.config)} // which is the working directory if no file is named
}

// loadOne reads the one group in -f, or that the flags describe.
func (a *app) loadOne(f *groupFlags) (*nodegroup.Group, error) {
	input, err := a.loadAll(f, a.stdin)
	if err != nil {
		return nil, err
	}

	input = input.Pick(f.name)
	if input.Findings.Err() != nil {
		return nil, input.Findings
	}
	return input.Only()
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

func refuse(code finding.Code, hint, format string, args ...any) error {
	return present.Refuse(finding.Place{}, code, hint, format, args...)
}
