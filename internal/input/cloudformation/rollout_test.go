package cloudformation_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
)

func judged(old, now nodegroup.Input) change.Outcome {
	before, after := (*group.Group)(old.Groups[0]), (*group.Group)(now.Groups[0])
	return after.Source().Rollout().Judge(before, after, change.Set{})
}

func referring(kind string, properties ...string) string {
	return managed("NodegroupName: !Ref Other") + resource("Other", kind, properties...)
}

func TestWhichEditsReplaceNodes(t *testing.T) {
	const (
		rolling   = "{AutoScalingRollingUpdate: {MaxBatchSize: 1}}"
		replacing = "{AutoScalingReplacingUpdate: {WillReplace: true}}"
		mixed     = "MixedInstancesPolicy: {LaunchTemplate: {LaunchTemplateSpecification: {LaunchTemplateId: !Ref Template, Version: '1'}}}"
	)
	on := func(version string) string {
		return template("KeyName: old") + managed("LaunchTemplate: {Id: !Ref Template, Version: "+version+"}")
	}
	scaled := func(policy string, properties ...string) string {
		return template("KeyName: old", ownImage, bootstrapSh) + scaling(properties...) + "    UpdatePolicy: " + policy + "\n"
	}
	configured := resource("Template", "AWS::AutoScaling::LaunchConfiguration", "KeyName: old", ownImage, bootstrapSh) +
		scaling("LaunchConfigurationName: !Ref Template") + "    UpdatePolicy: " + rolling + "\n"
	secured := template("SecurityGroupIds: [!Ref Group]") + managed(usesLatest) +
		resource("Group", "AWS::EC2::SecurityGroup", "VpcId: !Ref Network") + resource("Network", "AWS::EC2::VPC", "CidrBlock: 10.0.0.0/16")

	for name, e := range map[string]struct {
		resources, old, now string
		want                change.Verdict
		says                string
	}{
		"a label":             {resources: managed("Labels: {a: old}"), want: change.No},
		"a taint":             {resources: managed("Taints: [{Key: old, Effect: NO_SCHEDULE}]"), want: change.No},
		"the size":            {resources: managed("ScalingConfig: {MaxSize: 4}"), old: "4", now: "5", want: change.No},
		"an instance type":    {resources: managed("InstanceTypes: [old]"), want: change.Yes, says: "replaces the node group"},
		"the release":         {resources: managed("ReleaseVersion: old"), want: change.Yes, says: "updates the nodes"},
		"the logical ID":      {resources: managed(), old: "Web", now: "Shop", want: change.Yes, says: "deletes the old one"},
		"a newer property":    {resources: managed("WarmPoolConfig: old"), want: change.Maybe},
		"an unknown value":    {resources: managed("NodegroupName: !ImportValue old"), want: change.Maybe},
		"an unknown choice":   {resources: managed("NodegroupName: !If [IsOpen, old, b]"), want: change.Maybe},
		"a secret":            {resources: managed("NodegroupName: !Ref Token"), old: "hunter2", want: change.Maybe},
		"an open condition":   {resources: onlyIf("IsOpen", managed()), old: "Open, a]", now: "Open, b]", want: change.Maybe},
		"the latest version":  {resources: on("!GetAtt Template.LatestVersionNumber"), want: change.Yes, says: change.NewTemplate},
		"the default version": {resources: on("!GetAtt Template.DefaultVersionNumber"), want: change.No, says: "default version"},
		"no version":          {resources: on("!Ref 'AWS::NoValue'"), want: change.No, says: "default version"},
		"a pinned version":    {resources: on("'7'"), want: change.No, says: "version 7"},
		"another pin":         {resources: on("'7'"), old: "7", now: "8", want: change.Yes},
		"an unknown version":  {resources: on("!Ref Open"), want: change.Maybe},
		"the template's name": {
			resources: on("'7'"), old: "Properties:", now: "Properties:\n      LaunchTemplateName: new", want: change.Yes,
		},

		"a role's name":          {resources: referring("AWS::IAM::Role", "RoleName: old"), want: change.Maybe, says: "refers to Other"},
		"a group's network":      {resources: secured, old: "10.0.", now: "10.1.", want: change.Maybe, says: "refers to Group"},
		"another type":           {resources: referring("Custom::Name", "A: old"), want: change.Maybe},
		"a choice of properties": {resources: referring("AWS::IAM::Role", "Fn::If: [IsWeb, {Path: old}, {}]"), want: change.Maybe},

		"no policy":            {resources: scaled("{}", scalesLatest), want: change.No, says: "no UpdatePolicy"},
		"another policy":       {resources: scaled("{AutoScalingScheduledAction: {}}", scalesLatest), want: change.No},
		"a rolling update":     {resources: scaled(rolling, scalesLatest), want: change.Yes},
		"a replacing update":   {resources: scaled(replacing, scalesLatest), want: change.Yes},
		"one that is off":      {resources: scaled(strings.Replace(replacing, "true", "false", 1), scalesLatest), want: change.No},
		"an unknown policy":    {resources: scaled("!If [IsOpen, "+rolling+", {}]", scalesLatest), want: change.Maybe},
		"a pin of mixed types": {resources: scaled(rolling, mixed), want: change.No, says: "version 1"},
		"its pin moves":        {resources: scaled(rolling, mixed), old: "'1'", now: "'2'", want: change.Yes},
		"its subnets":          {resources: scaled(rolling, mixed), old: "subnet-0", now: "subnet-1", want: change.Yes},
		"its size":             {resources: scaled(rolling, mixed), old: `"3"`, now: `"4"`, want: change.No},
		"its name":             {resources: scaled("{}", mixed, "AutoScalingGroupName: a-1"), old: "a-1", want: change.Yes},
		"its logical ID":       {resources: scaled("{}", mixed), old: "  Scaling:", now: "  Other:", want: change.Yes, says: "deleted"},
		"it gets another one":  {resources: scaled("{}", mixed), old: "!Ref Template", now: "lt-1", want: change.Maybe},
		"a template elsewhere": {
			resources: scaling(scalesImported, clusterTag) + "    UpdatePolicy: " + rolling + "\n",
			old:       "'3'", now: "'4'", want: change.Yes,
		},
		"a launch configuration": {resources: configured, want: change.Yes},
	} {
		content := stack(e.resources) + declarations
		outcome := judged(loadOne(content), loadOne(strings.Replace(content, cmp.Or(e.old, "old"), cmp.Or(e.now, "new"), 1)))
		if outcome.Verdict != e.want || !strings.Contains(outcome.Explanation, e.says) || outcome.IsEmpty() {
			t.Errorf("%s: want %s, saying %q, got %+v", name, e.want, e.says, outcome)
		}
	}
}

func TestHarmlessEditsOfWhatAGroupRefersTo(t *testing.T) {
	for old, now := range map[string]string{
		referring("AWS::IAM::Role", "ManagedPolicyArns: [a]"): referring("AWS::IAM::Role", "ManagedPolicyArns: [b]", "Tags: []"),
		referring("AWS::EKS::Cluster", "Logging: a"):          referring("AWS::EKS::Cluster", "Logging: b"),
		referring("Custom::Name", "A: !Ref Other", "B: b"):    referring("Custom::Name", "B: b", "A: {Ref: Other}", "Tags: [a]"),
	} {
		if outcome := judged(loadOne(stack(old)), loadOne(stack(now))); !outcome.IsEmpty() {
			t.Errorf("%s: want no difference, got %+v", now, outcome)
		}
	}
}

func TestARenamedStackDoesNotListItsReferences(t *testing.T) {
	in := func(id string) nodegroup.Input {
		return load(expect.Files{"root.yaml": stack(nested(id, "a.yaml")), "a.yaml": stack(managed(usesLatest), template("KeyName: a"))})
	}

	if outcome := judged(in("A"), in("B")); outcome.Verdict != change.Yes || len(outcome.Changes) != 1 {
		t.Errorf("want only the logical ID, got %+v", outcome)
	}
}
