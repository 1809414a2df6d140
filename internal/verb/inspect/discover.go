package inspect

import (
	"context"
	"errors"

	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Account is the part of launchtemplate.Client that Discover needs.
type Account interface {
	DescribeCluster(ctx context.Context, name string) (userdata.Cluster, error)
	ResolveMaxPods(ctx context.Context, config userdata.Config, spec launchspec.Spec) (userdata.Config, error)
}

// Discover fills in each group's cluster details and max pods, and asks for each cluster once.
// What is wrong with a group goes to the input's findings, so the error is for a call that failed.
func Discover(ctx context.Context, account Account, input *nodegroup.Input) error {
	clusters := map[string]userdata.Cluster{}
	for _, g := range input.Groups {
		if text.HasHole(g.Config.Cluster.Name) { // there is nothing to ask for
			continue
		}

		err := discoverOne(ctx, account, g, clusters)
		if reported, isInInput := errors.AsType[userdata.Findings](err); isInInput {
			input.Findings = append(input.Findings, g.Locate(reported)...)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// discoverOne adds the group's cluster to those that are known.
func discoverOne(ctx context.Context, account Account, g *nodegroup.Group, known map[string]userdata.Cluster) (err error) {
	name := g.Config.Cluster.Name
	described, isKnown := known[name]
	if !isKnown {
		if described, err = account.DescribeCluster(ctx, name); err != nil {
			return err
		}
		known[name] = described
	}

	g.Describe(described)
	g.Config, err = account.ResolveMaxPods(ctx, g.Config, g.Launch)
	return err
}
