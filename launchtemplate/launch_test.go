package launchtemplate_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/launchtemplate"
)

// launch asks for three instances, and holds what is reported against what exists.
func launch(ctx context.Context, t *testing.T, server *fakeaws.Server, request launchtemplate.Request, want int) (launchtemplate.Outcome,
	error) {
	t.Helper()
	client := clientOf(server)
	outcome, err := client.Launch(ctx, must(client.Plan(ctx, request, launchtemplate.LaunchOptions{Count: 3, ClientToken: "deploy-1"}))(t))
	var reported []string
	for _, instance := range outcome.Instances {
		reported = append(reported, instance.ID)
	}
	equal(t, "reported instances", server.Instances(), reported)
	equal(t, "number of instances", want, len(reported))
	return outcome, err
}

func TestLaunchOutlastsPassingFaults(t *testing.T) {
	const profile = "Value (nodes) for parameter iamInstanceProfile.name is invalid. Invalid IAM Instance Profile name"
	for name, hook := range map[string]fakeaws.Hook{
		"throttling":                  fakeaws.Answer(fakeaws.Failure(http.StatusServiceUnavailable, "RequestLimitExceeded", "")),
		"throttling inside the reply": fakeaws.Answer(fakeaws.FleetFailure("RequestLimitExceeded", "")),
		"5xx":                         fakeaws.Answer(fakeaws.Failure(http.StatusBadGateway, "InternalFailure", "")),
		"lost reply":                  fakeaws.LoseReply,
		"template not visible":        fakeaws.Answer(fakeaws.Failure(http.StatusBadRequest, "InvalidLaunchTemplateId.NotFound", "")),
		"profile not visible":         fakeaws.Answer(fakeaws.Failure(http.StatusBadRequest, "InvalidParameterValue", profile)),
		"profile, inside the reply":   fakeaws.Answer(fakeaws.FleetFailure("InvalidParameterValue", profile)),
	} {
		t.Run(name, func(t *testing.T) {
			server, _ := start(t)
			server.First(2, "CreateFleet", hook)
			must(launch(t.Context(), t, server, complete(), 3))(t)
		})
	}
}

func TestEveryReplyLost(t *testing.T) {
	server, _ := start(t)
	server.On("CreateFleet", fakeaws.LoseReply)
	_, err := launch(t.Context(), t, server, complete(), 3)
	wantError(t, err, "--client-token deploy-1")
	server.On("CreateFleet", nil)
	must(launch(t.Context(), t, server, complete(), 3))(t)
}

func TestShortfall(t *testing.T) {
	for _, available := range []int{0, 2} {
		server, _ := start(t)
		server.Capacity["on-demand"] = available
		outcome, err := launch(t.Context(), t, server, complete(), available)
		if !errors.Is(err, launchtemplate.ErrShortfall) || len(outcome.Errors) != 1 {
			t.Fatalf("%v, with the reasons %+v", err, outcome.Errors)
		}
		equal(t, "choices", []string{
			"on-demand m5.large in us-east-1a", "on-demand m6i.large in us-east-1a", "on-demand m5.large in us-east-1b",
			"on-demand m6i.large in us-east-1b",
		}, outcome.Errors[0].Choices)
	}
}

func TestSpotFallsBackOnceForTheShortfall(t *testing.T) {
	server, _ := start(t)
	server.Capacity["spot"] = 1
	request := complete()
	request.Spec.CapacityType, request.Spec.FallbackOnDemand = launchtemplate.Spot, true
	outcome := must(launch(t.Context(), t, server, request, 3))(t)
	equal(t, "instances", []launchtemplate.Instance{
		{ID: server.Instances()[0], Type: "m5.large", CapacityType: launchtemplate.Spot, Zone: "us-east-1a"},
		{ID: server.Instances()[1], Type: "m5.large", CapacityType: launchtemplate.OnDemand, Zone: "us-east-1a"},
	}, outcome.Instances[:2])
	spot, onDemand := server.Calls("CreateFleet")[0], server.Calls("CreateFleet")[1]
	equal(t, "spot request", []string{"instant", "price-capacity-optimized", "1"},
		[]string{
			spot.Get("Type"), spot.Get("SpotOptions.AllocationStrategy"),
			spot.Get("LaunchTemplateConfigs.1.LaunchTemplateSpecification.Version"),
		})
	if count := onDemand.Get("TargetCapacitySpecification.TotalTargetCapacity"); count != "2" ||
		onDemand.Get("ClientToken") == spot.Get("ClientToken") {
		t.Errorf("the fallback asks for %s, or reuses the token", count)
	}
	must(launch(t.Context(), t, server, request, 3))(t) // a repeat launches nothing
}

func TestCancelledWhileEC2Launches(t *testing.T) {
	server, _ := start(t)
	server.Capacity["spot"] = 2
	request := complete()
	request.Spec.CapacityType, request.Spec.FallbackOnDemand = launchtemplate.Spot, true
	ctx, cancel := context.WithCancel(t.Context())
	server.On("CreateFleet", func(_ fakeaws.Call, proceed func() fakeaws.Reply) fakeaws.Reply {
		cancel()
		return proceed()
	})
	if _, err := launch(ctx, t, server, request, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSelectorsOverEmptyAndSeveralPages(t *testing.T) {
	server, _ := start(t)
	server.Paged = true
	request, discovery := complete(), []launchtemplate.Selector{{Tags: map[string]string{"karpenter.sh/discovery": "prod"}}}
	request.Spec.Subnets, request.Spec.SecurityGroups = discovery, discovery
	must(launch(t.Context(), t, server, request, 3))(t)
	must(launch(t.Context(), t, server, request, 3))(t)
	equal(t, "groups", []string{"sg-01", "sg-02"}, server.Calls("CreateLaunchTemplate")[0].List("LaunchTemplateData.SecurityGroupId"))
	var subnets []string
	for _, override := range must(clientOf(server).Plan(t.Context(), request,
		launchtemplate.LaunchOptions{Count: 1}))(t).Fleet.LaunchTemplateConfigs[0].Overrides {
		subnets = append(subnets, *override.SubnetId)
	}
	equal(t, "the roomiest subnet of each zone", []string{"subnet-0a2", "subnet-0a2", "subnet-0b1", "subnet-0b1"}, subnets)
}

func TestWaitAndTerminate(t *testing.T) {
	server, client := start(t)
	instances := must(launch(t.Context(), t, server, complete(), 3))(t).Instances
	var progress []int
	if err := client.Wait(t.Context(), instances, func(running int) { progress = append(progress, running) }); err != nil {
		t.Fatal(err)
	}
	equal(t, "progress", []int{0, 3}, progress)
	server.AddForeignInstance("i-0f", nil)
	_, err := client.Terminate(t.Context(), server.Instances(), nil)
	wantRefusal(t, err, "not-owned", "i-0f")
	equal(t, "instances", 4, len(server.Instances()))
	must(client.Terminate(t.Context(), []string{instances[0].ID}, nil))(t)
	wantError(t, client.Wait(t.Context(), instances, nil), instances[0].ID+" is terminated")
}

func TestDeniedActionIsNamed(t *testing.T) {
	server, _ := start(t)
	server.On("CreateFleet", fakeaws.Answer(fakeaws.Failure(http.StatusForbidden, "UnauthorizedOperation",
		"User: ci is not authorized to perform: iam:PassRole on resource: x")))
	_, err := launch(t.Context(), t, server, complete(), 0)
	wantError(t, err, "allow the IAM action iam:PassRole")
}
