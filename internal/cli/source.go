package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// readSource reads an argument that is either user data or groups.
func (a *app) readSource(ctx context.Context, f *groupFlags, path string) (inspect.Source, error) {
	source, err := inspect.Read(path, a.stdin, func(path string, stdin io.Reader) (nodegroup.Input, error) {
		input, err := a.loadAll(f, stdin, path)
		if err == nil {
			err = a.discover(ctx, f, &input)
		}
		return input, err
	})

	a.learnSecretsOf(source.Node)
	return source, err
}

func (a *app) learnSecretsOf(node *userdata.Node) {
	a.secrets.Learn(func() []secret.Value { return inspect.ValuesOfNode(lo.FromPtr(node)) })
}

// givenCluster is what -f, the flags and --discover say of the cluster of some user data.
func (a *app) givenCluster(ctx context.Context, f *groupFlags, node userdata.Node) (userdata.Cluster, error) {
	var given userdata.Cluster
	if len(f.paths) > 0 || f.describesGroup() {
		g, err := a.loadOne(f)
		if err != nil {
			return given, err
		}
		given = g.Config.Cluster
	}
	if !f.discover {
		return given, nil
	}

	client, err := a.aws.connect(ctx)
	if err != nil {
		return given, err
	}

	described, err := client.DescribeCluster(ctx, cmp.Or(given.Name, node.Cluster.Name))
	return given.Fill(described), err
}
