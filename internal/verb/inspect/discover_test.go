package inspect_test

import (
	"context"
	"errors"
	"io"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// account has a cluster of every name, unless it fails.
type account struct {
	askedFor []string
	failure  error
}

func (a *account) DescribeCluster(_ context.Context, name string) (userdata.Cluster, error) {
	a.askedFor = append(a.askedFor, name)
	cluster := sample.Cluster()
	cluster.Name = name
	return cluster, a.failure
}

func (*account) ResolveMaxPods(_ context.Context, config userdata.Config, _ launchspec.Spec) (userdata.Config, error) {
	config.Kubelet = userdata.Kubelet{"maxPods": 29}
	return config, nil
}

func groupsOf(clusters ...string) *nodegroup.Input {
	var input nodegroup.Input
	for _, name := range clusters {
		input.Groups = append(input.Groups, &nodegroup.Group{Config: userdata.Config{Cluster: userdata.Cluster{Name: name}}})
	}
	return &input
}

func TestDiscoverAsksForEachKnownClusterOnce(t *testing.T) {
	var a account
	input := groupsOf("prod", nodegroup.StandIn("CLUSTER"), "dev", "prod")
	if err := inspect.Discover(t.Context(), &a, input); err != nil {
		t.Fatal(err)
	}

	expect.Equal(t, "the calls", []string{"prod", "dev"}, a.askedFor)
	expect.Equal(t, "the last group's endpoint", sample.Cluster().Endpoint, input.Groups[3].Config.Cluster.Endpoint)
	expect.Equal(t, "its kubelet", `{"maxPods":29}`, expect.JSON(input.Groups[3].Config.Kubelet))
}

func TestDiscoverStopsOnlyForAFailedCall(t *testing.T) {
	unreachable := account{failure: io.EOF}
	if err := inspect.Discover(t.Context(), &unreachable, groupsOf("a", "b")); !errors.Is(err, io.EOF) || len(unreachable.askedFor) != 1 {
		t.Errorf("got %v after asking for %v", err, unreachable.askedFor)
	}

	refusing := account{failure: userdata.Findings{{Severity: userdata.Error, Code: "cluster-incomplete"}}}
	input := groupsOf("a", "b")
	if err := inspect.Discover(t.Context(), &refusing, input); err != nil || len(input.Findings) != 2 {
		t.Errorf("got %v, with the findings %v", err, input.Findings)
	}
}
