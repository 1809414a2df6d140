package launchtemplate_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/launchtemplate"
	"github.com/udgen/udgen/userdata"
)

func TestOutlineShowsEachSetting(t *testing.T) {
	const (
		first, second = "NetworkInterfaces.0.", "NetworkInterfaces.1."
		lookedUp      = launchtemplate.LookedUp
	)
	ipv6 := func(s *scene) { s.Config.Cluster.ServiceCIDR = "fd00::/108" }
	prefixes := func(s *scene) { s.Spec.IPPrefixCount = new(int32(2)) }
	public := func(s *scene) { s.Spec.AssociatePublicIPAddress = new(true) }
	tracking := func(s *scene) { s.Spec.ConnectionTracking.UDPTimeout = new(int32(30)) }
	efa := func(s *scene) {
		s.Spec.NetworkInterfaces = []launchtemplate.NetworkInterface{
			{InterfaceType: launchspec.Interface}, {DeviceIndex: 1, InterfaceType: launchspec.EFAOnly},
		}
	}

	for _, c := range []struct {
		change
		field, want string
	}{
		{unchanged, "SecurityGroupIds", "[sg-01]"},
		{unchanged, "BlockDeviceMappings./dev/xvda.Ebs.VolumeSize", "20"},
		{public, "SecurityGroupIds", ""},
		{public, first + "Groups", "[sg-01]"},
		{public, first + "AssociatePublicIpAddress", "true"},
		{prefixes, first + "Ipv4PrefixCount", "2"},
		{ipv6, first + "PrimaryIpv6", "true"},
		{all(ipv6, prefixes), first + "Ipv6PrefixCount", "2"},
		{tracking, first + "ConnectionTrackingSpecification.UdpTimeout", "30"},
		{all(efa, prefixes), second + "InterfaceType", "efa-only"},
		{all(efa, prefixes), second + "Ipv4PrefixCount", ""},
		{reservations("cr-1"), "CapacityReservationSpecification.CapacityReservationTarget.CapacityReservationId", "cr-1"},
		{func(s *scene) { s.Spec.PlacementGroupSelector.Name = "near" }, "Placement.GroupName", "near"},
		{func(s *scene) { s.Spec.CPUOptions.NestedVirtualization = "enabled" }, "CpuOptions.NestedVirtualization", "enabled"},
		{func(s *scene) { s.Spec.InstanceProfile = "arn:aws:iam::1:a" }, "IamInstanceProfile.Arn", "arn:aws:iam::1:a"},
		{role("arn:aws:iam::1:role/nodes"), "IamInstanceProfile.Name", lookedUp + "[role nodes]"},
		{groups(), "SecurityGroupIds", "[" + lookedUp + "[prod []]]"},
		{all(groups(), target(userdata.EKSFragment)), "SecurityGroupIds", ""},
		{target(userdata.EKSFragment), "ImageId", ""},
		{func(s *scene) { s.Spec.Architecture = launchspec.ARM64 }, "InstanceType", lookedUp + "[arm64 [m5.large m6i.large]]"},
	} {
		s := scene{Request: complete()}
		c.change(&s)
		equal(t, c.field, c.want, launchtemplate.Fields(launchtemplate.Outline(s.Request).LaunchTemplateData)[c.field])
	}
}

func TestAnOutlinesImageDependsOnTheSeries(t *testing.T) {
	imageFor := func(instanceType string) string {
		request := complete()
		request.Spec.AMI = nil
		request.Spec.InstanceTypes = []string{instanceType}
		return *launchtemplate.Outline(request).LaunchTemplateData.ImageId
	}

	equal(t, "another size", imageFor("m5.large"), imageFor("m5.xlarge"))
	equal(t, "another series", false, imageFor("m5.large") == imageFor("m7g.large"))
}

func TestAnInstanceOutlivesItsTemplate(t *testing.T) {
	server, client := start(t)
	plan := mustLaunch(t, client, complete())
	id := server.Instances()[0]

	stored := must(client.StoredInstance(t.Context(), id))(t)
	equal(t, "is the template's version", true, stored.Ours && stored.Holds(plan.Template))

	declined := errors.New("declined")
	_, err := client.Delete(t.Context(), templateName, func(launchtemplate.Version) error { return declined })
	equal(t, "is stopped", true, errors.Is(err, declined))
	equal(t, "is deleted", true, must(client.Delete(t.Context(), templateName, nil))(t))
	equal(t, "is deleted again", false, must(client.Delete(t.Context(), templateName, nil))(t))

	stored = must(client.StoredInstance(t.Context(), id))(t)
	equal(t, "is the template's version", false, stored.Ours)
	equal(t, "user data", plan.Input.LaunchTemplateData.UserData, stored.Data.UserData)
}

func TestEC2sWarningIsAFinding(t *testing.T) {
	server, client := start(t)
	const warning = "<warning><errorSet><item><code>Odd</code><message>no such key</message></item></errorSet></warning>"
	edited("CreateLaunchTemplate", "</Response>", warning+"</Response>")(&scene{server: server})

	expect.Findings(t, must(ensure(t, client, complete()))(t).Findings, []string{"warning ec2-warning"}, "Odd: no such key")
}

func TestTheUsersOwnProfileIsPreferred(t *testing.T) {
	karpenters := "<member><InstanceProfileName>a</InstanceProfileName><Path>/karpenter/</Path></member>"
	ofEKS := "<member><InstanceProfileName>eks-1</InstanceProfileName></member>"
	server, client := start(t)
	s := scene{Request: complete(), server: server}
	all(role("eks-nodes"), edited("ListInstanceProfilesForRole", "<InstanceProfiles>", "<InstanceProfiles>"+karpenters+ofEKS))(&s)

	equal(t, "profile", "nodes", *must(client.Build(t.Context(), s.Request))(t).Input.LaunchTemplateData.IamInstanceProfile.Name)
}

func TestDescribeCluster(t *testing.T) {
	server, client := start(t)
	equal(t, "endpoint", true, strings.HasPrefix(must(client.DescribeCluster(t.Context(), "prod"))(t).Endpoint, "https://"))

	_, err := client.DescribeCluster(t.Context(), "")
	wantRefusal(t, err, "cluster-incomplete", "without its name")

	_, err = client.DescribeCluster(t.Context(), "gone")
	wantError(t, err, `no cluster "gone"`)

	for body, says := range map[string]string{`{}`: "did not describe", `{"cluster": {"status": "CREATING"}}`: "it is CREATING"} {
		server.On("DescribeCluster", fakeaws.Answer(fakeaws.Reply{Status: http.StatusOK, Body: body}))
		_, err = client.DescribeCluster(t.Context(), "prod")
		wantError(t, err, says)
	}
}

func TestAnEmptyListOfVersionsIsNotFound(t *testing.T) {
	server, client := start(t)
	server.On("", fakeaws.Answer(fakeaws.Reply{Status: http.StatusOK, Body: "<Response/>"}))

	_, err := client.StoredVersion(t.Context(), templateName, "2")
	wantError(t, err, "has no version 2")
	equal(t, "is not found", true, errors.Is(err, launchtemplate.ErrNotFound))
}
