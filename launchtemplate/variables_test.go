package launchtemplate_test

import (
	"testing"

	"github.com/udgen/udgen/amifamily"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchtemplate"
	"github.com/udgen/udgen/userdata"
)

var hole = text.Hole("${X}")

func TestAHoleIsRefusedBeforeAnyCall(t *testing.T) {
	server, client := start(t)
	for name, apply := range map[string]change{
		"a role":                role(hole),
		"a tag's key":           tagged(hole, "a"),
		"a subnet":              subnets(hole),
		"a release":             func(s *scene) { s.Spec.AMI = []amifamily.Selector{{Alias: "al2023@" + hole}} },
		"a label":               label("team", "a-"+hole),
		"a script":              func(s *scene) { s.Config.UserData = []userdata.Document{{Content: "#!/bin/sh\necho " + hole + "\n"}} },
		"a kubelet setting":     func(s *scene) { s.Config.Kubelet = userdata.Kubelet{"kubeReserved": map[string]any{"cpu": hole}} },
		"the cluster's name":    func(s *scene) { s.Config.Cluster.Name = hole },
		"the group":             func(s *scene) { s.Group = hole },
		"the template's name":   named(hole),
		"what EKS would forbid": all(target(userdata.EKSManaged), role(hole)),
	} {
		t.Run(name, func(t *testing.T) {
			s := scene{Request: complete()}
			apply(&s)

			template, err := client.Build(t.Context(), s.Request)
			wantRefusal(t, err, "template-unexpanded", "${X}")
			expect.Findings(t, template.Findings, []string{"error template-unexpanded"}, "--var X=")

			_, err = planOf(t, client, s.Request)
			wantRefusal(t, err, "template-unexpanded", "${X}")
		})
	}

	_, err := client.Plan(t.Context(), complete(), launchtemplate.LaunchOptions{Count: 1, ClientToken: hole})
	wantRefusal(t, err, "template-unexpanded", "${X}")

	_, err = client.DescribeCluster(t.Context(), hole)
	wantRefusal(t, err, "template-unexpanded", "${X}")

	auto := userdata.Config{Kubelet: userdata.Kubelet{"maxPods": "auto"}}
	_, err = client.ResolveMaxPods(t.Context(), auto, launchtemplate.Spec{InstanceTypes: []string{hole}})
	wantRefusal(t, err, "template-unexpanded", "${X}")

	equal(t, "calls", nil, server.Calls(""))
}

func TestEachUnexpandedFieldIsRefusedOnce(t *testing.T) {
	server, client := start(t)
	request := complete()
	request.Spec.AMI = []amifamily.Selector{{Alias: "al2023@${X}"}}
	request.Spec.Subnets[0].ID = "${X}"
	request.Spec.CapacityType = "${X}"
	request.Spec.KeyName = "${X}"
	request.Spec.Tags = map[string]string{"{{ .Values.key }}": "a"}

	plan, _ := planOf(t, client, request)
	var places []string
	for _, f := range plan.Findings {
		equal(t, f.Message, "template-unexpanded", f.Code)
		places = append(places, finding.PathString(f.Path[1:]))
	}

	equal(t, "places", []string{"ami[0]", "subnets[0]", "capacityType", "keyName", "tags.{{ .Values.key }}"}, places)
	equal(t, "calls", nil, server.Calls(""))
}

func TestATemplateNeedsNoZones(t *testing.T) {
	zone := func(s *scene) { s.Spec.Zones = []string{"${ZONE}"} }
	checkRules(t, []rule{{Name: "a zone", Wrong: zone, Want: "error template-unexpanded", Says: "${ZONE}", Right: all(zone, build)}})
}

func TestTheConfigIsCheckedBeforeAnyCall(t *testing.T) {
	server, client := start(t)
	request := complete()
	request.Config.Cluster = userdata.Cluster{Name: "prod"}
	request.Config.Kubelet = userdata.Kubelet{"maxPods": "auto"}
	request.Config.Labels = map[string]string{"kubernetes.io/role": "a"}

	// The look-ups would give the cluster's details and maxPods, so neither is a finding.
	template, _ := client.Build(t.Context(), request)
	expect.Findings(t, template.Findings, []string{"error label-restricted"})
	equal(t, "calls", nil, server.Calls(""))
}
