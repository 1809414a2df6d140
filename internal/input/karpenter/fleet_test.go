package karpenter_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const (
	capacityKey = "karpenter.sh/capacity-type"
	typeKey     = "node.kubernetes.io/instance-type"
	archKey     = "kubernetes.io/arch"
	zoneKey     = "topology.kubernetes.io/zone"
	zoneIDKey   = "topology.k8s.aws/zone-id"

	reservation = "capacityReservationSelectorTerms: [{id: cr-1}]"
)

// poolRequiring has a requirement for each "key operator values", from line 8 on.
func poolRequiring(requirements ...string) string {
	if len(requirements) == 0 {
		return poolFile()
	}

	lines := []string{"requirements:"}
	for _, requirement := range requirements {
		words := strings.Fields(requirement)
		lines = append(lines, "- {key: "+words[0]+", operator: "+words[1]+", values: ["+strings.Join(words[2:], ", ")+"]}")
	}
	return poolFile(lines...)
}

func requiring(requirements ...string) string { return withClass(poolRequiring(requirements...)) }

// fleetOf leaves out what comes from the class.
func fleetOf(t *testing.T, content string) launchspec.Spec {
	t.Helper()
	fleet := expect.Group(t, content).Launch
	fleet.Role = ""
	fleet.AMI, fleet.Subnets, fleet.SecurityGroups = nil, nil, nil
	return fleet
}

func TestRequirementsBecomeLaunchFields(t *testing.T) {
	for content, want := range map[string]launchspec.Spec{
		requiring(capacityKey + " In on-demand"):      {CapacityType: launchspec.OnDemand},
		requiring(capacityKey + " In on-demand spot"): {CapacityType: launchspec.Spot, FallbackOnDemand: true},
		requiring(capacityKey + " NotIn on-demand"):   {CapacityType: launchspec.Spot},

		requiring(typeKey + " In m5.large c5.large"):                          {InstanceTypes: []string{"m5.large", "c5.large"}},
		requiring(typeKey+" In m5.large c5.large", typeKey+" NotIn m5.large"): {InstanceTypes: []string{"c5.large"}},
		withClass(withLabels(poolFile(), typeKey+": m5.large")):               {InstanceTypes: []string{"m5.large"}},

		requiring(archKey + " In arm64"):       {Architecture: launchspec.ARM64},
		requiring(archKey + " NotIn arm64"):    {Architecture: launchspec.X8664},
		requiring(archKey + " In amd64 arm64"): {},

		requiring(zoneKey+" In a b c", zoneKey+" In c b"): {Zones: []string{"b", "c"}},
		requiring(zoneIDKey + " NotIn use1-az3"):          {ExcludedZones: []string{"use1-az3"}},
	} {
		expect.Equal(t, content, want, fleetOf(t, content))
	}
}

func TestAReservationIsUsedOnlyIfThePoolAllowsIt(t *testing.T) {
	for capacity, want := range map[string]int{"reserved": 1, "on-demand": 0} {
		fleet := fleetOf(t, withClass(poolRequiring(capacityKey+" In "+capacity), reservation))
		expect.Equal(t, capacity, want, len(fleet.CapacityReservationSelectorTerms))
	}
}

func TestWhatALaunchCannotHonour(t *testing.T) {
	const ignoredAt8, ignoredAt9 = "error requirement-ignored:8", "error requirement-ignored:9"
	reserving := func(capacity string) string {
		return withClass(poolRequiring(capacityKey+" In "+capacity), reservation)
	}

	expect.Rules(t, expect.AtLaunch, []manifestRule{
		{
			Name:  "a comparison",
			Wrong: requiring("karpenter.k8s.aws/instance-cpu Gt '4'"), Want: "warning requirement-ignored:8", Says: "instance-cpu",
			Right: requiring("kubernetes.io/os In linux"),
		},
		{
			Name:  "a choice of values for a label",
			Wrong: requiring("tier In front back"), Want: "warning requirement-ignored:8", Says: "--label",
			Right: requiring("tier In front"),
		},
		{
			Name:  "requirements that leave no value",
			Wrong: requiring(typeKey+" In m5.large", typeKey+" NotIn m5.large"), Want: ignoredAt8, Says: "no value of " + typeKey,
			Right: requiring(typeKey+" In m5.large", typeKey+" NotIn c5.large"),
		},
		{
			Name:  "an architecture that EC2 lacks",
			Wrong: requiring(archKey + " In x86_64"), Want: ignoredAt8, Says: "amd64 and arm64",
			Right: requiring(archKey + " In x86_64 amd64"),
		},
		{
			Name:  "zones by both name and ID",
			Wrong: requiring(zoneKey+" In us-east-1a", zoneIDKey+" In use1-az1"), Want: ignoredAt9, Says: "--subnet",
			Right: requiring(zoneKey+" In us-east-1a", zoneIDKey+" NotIn use1-az3"),
		},
		{
			Name:  "reserved capacity with no reservation",
			Wrong: requiring(capacityKey + " In reserved"), Want: ignoredAt8, Says: "--capacity-type",
			Right: reserving("reserved"),
		},
		{
			Name:  "a reservation first",
			Wrong: reserving("reserved spot"), Want: ignoredAt8, Says: "cannot try",
			Right: reserving("reserved"),
		},
		{
			Name:  "a reservation that is not allowed",
			Wrong: reserving("spot"), Want: "note requirement-ignored:8", Says: "does not allow reserved capacity",
			Right: reserving("reserved"),
		},
		{
			Name:  "a field that is still a template",
			Wrong: classFile("ipPrefixCount: '{{ .Values.count }}'"), Want: "error template-unexpanded:5", Says: "ipPrefixCount",
			Right: classFile("ipPrefixCount: 1"),
		},
	})
}

func TestALaunchRefusesAnUnknownField(t *testing.T) {
	findings := expect.AtLaunch(classFile("somethingNew: true"))
	expect.Findings(t, findings, []string{"warning field-unknown:5", "error launch-unsupported:5"}, "will not launch without it")
}

func TestAFlagSettlesARequirement(t *testing.T) {
	files := expect.Files{"pool.yaml": requiring(capacityKey + " In reserved")}
	withFlag := nodegroup.Options{Override: func(g *nodegroup.Group) { g.Attribute("--capacity-type", "launch", "capacityType") }}

	_, findings := files.LoadWith(withFlag, ".").Groups[0].Request()
	expect.Findings(t, findings, nil)
}

func TestLaunchedNodesAreNotKarpenters(t *testing.T) {
	saysSo := func(f userdata.Finding) bool { return f.Code == "target-changed" }
	g := expect.Group(t, requiring(capacityKey+" In spot", "tier In front"))

	request, findings := g.Request()
	expect.Equal(t, "target", userdata.SelfManaged, request.Config.Target)
	expect.Equal(t, "labels", map[string]string{"tier": "front"}, request.Config.Labels)
	expect.Equal(t, "a note", true, slices.ContainsFunc(findings, saysSo))
	expect.Equal(t, "the group's own label", "spot", g.Config.Labels[capacityKey])

	g.SetTarget(userdata.Karpenter)
	request, findings = g.Request()
	expect.Equal(t, "the target that the user chose", userdata.Karpenter, request.Config.Target)
	expect.Equal(t, "a note after that", false, slices.ContainsFunc(findings, saysSo))
}

func TestLaunchedNodesKeepALabelThatTheUserWrote(t *testing.T) {
	request, _ := expect.Group(t, withClass(withLabels(poolFile(), capacityKey+": spot"))).Request()
	expect.Equal(t, "labels", map[string]string{capacityKey: "spot"}, request.Config.Labels)
}

func TestWhatIsLeftBehind(t *testing.T) {
	expect.Rules(t, expect.LeftBehind, []manifestRule{
		{
			Name:  "a field of the template",
			Wrong: withClass(poolFile("expireAfter: 24h")), Want: "warning convert-not-portable:7", Says: "spec.template.spec.expireAfter",
			Right: withClass(poolFile()),
		},
		{
			Name:  "a field of the pool",
			Wrong: withClass(poolFile() + "  weight: 5\n"), Want: "warning convert-not-portable:10", Says: "spec.weight",
			Right: classFile(),
		},
		{
			Name:  "a requirement",
			Wrong: requiring("tier Exists"), Want: "warning convert-not-portable:8", Says: "the requirement on tier",
			Right: requiring("tier In front"),
		},
	})
}
