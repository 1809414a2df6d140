package launchtemplate_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/udgen/udgen/amifamily"
	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/launchtemplate"
	"github.com/udgen/udgen/userdata"
)

const templateName = "udgen/prod/web"

func start(t *testing.T) (*fakeaws.Server, *launchtemplate.Client) {
	server := fakeaws.Start()
	t.Cleanup(server.Close)
	return server, clientOf(server)
}

func clientOf(server *fakeaws.Server) *launchtemplate.Client {
	client := launchtemplate.NewClient(server.Config())
	client.Pause = time.Millisecond
	return client
}

// complete is a request that uses IDs, and lacks nothing.
func complete() launchtemplate.Request {
	return launchtemplate.Request{
		Group: "web", Config: userdata.Config{Family: userdata.AL2023, Cluster: sample.Cluster()},
		Spec: launchtemplate.Spec{
			AMI: []amifamily.Selector{{ID: "ami-a2023"}}, InstanceTypes: []string{"m5.large", "m6i.large"}, InstanceProfile: "nodes",
			Subnets:        []launchtemplate.Selector{{ID: "subnet-0a1"}, {ID: "subnet-0b1"}},
			SecurityGroups: []launchtemplate.Selector{{ID: "sg-01"}},
		},
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func ensure(t *testing.T, client *launchtemplate.Client, request launchtemplate.Request) (launchtemplate.Version, error) {
	template, err := client.Build(t.Context(), request)
	if err != nil {
		return launchtemplate.Version{}, err
	}
	return client.Ensure(t.Context(), template)
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if difference := cmp.Diff(want, got, cmpopts.EquateEmpty()); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

func wantError(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("want an error that says %q, got %v", says, err)
	}
}

func wantRefusal(t *testing.T, err error, code, says string) {
	t.Helper()
	findings, _ := errors.AsType[userdata.Findings](err)
	wantFinding(t, findings, code, says)
}

func wantFinding(t *testing.T, findings userdata.Findings, code, says string) {
	t.Helper()
	if !slices.ContainsFunc(findings, func(f userdata.Finding) bool { return f.Code == code && strings.Contains(f.Message, says) }) {
		t.Errorf("want a finding %s that says %q, got:\n%v", code, says, findings)
	}
}
