package cli

import (
	"context"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/userdata"
)

// liveFlags name an instance, or a version of a launch template.
type liveFlags struct{ instance, template string }

func (f *liveFlags) add(command *cobra.Command, verb string) {
	command.Flags().StringVar(&f.instance, "instance-id", "", verb+" this `instance`")
	command.Flags().StringVar(&f.template, "launch-template", "", verb+" this `NAME[:VERSION]` (default: the latest)")
	command.MarkFlagsMutuallyExclusive("instance-id", "launch-template")
}

func (f liveFlags) isSet() bool { return f.name() != "" }

func (f liveFlags) name() string { return f.instance + f.template }

func (f liveFlags) templateVersion() (name, version string) {
	name, version, _ = strings.Cut(f.template, ":")

	switch strings.ToLower(version) {
	case "", "latest":
		return name, "$Latest"
	case "default":
		return name, "$Default"
	default:
		return name, version
	}
}

func (a *app) readLive(ctx context.Context, f liveFlags) (live diff.Live, err error) {
	client, err := a.aws.connect(ctx)
	if err != nil {
		return live, err
	}

	if f.instance == "" {
		name, version := f.templateVersion()
		live.Stored, err = client.StoredVersion(ctx, name, version)
	} else {
		live.Stored, err = client.StoredInstance(ctx, f.instance)
	}
	if err != nil {
		return live, err
	}

	node, err := inspect.Data(f.name(), lo.FromPtr(live.Data.UserData), userdata.Host{})
	a.learnSecretsOf(&node)
	live.Source = inspect.Source{Name: f.name(), Node: &node}
	return live, err
}
