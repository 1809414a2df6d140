package diff

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/launchtemplate"
	"github.com/udgen/udgen/userdata"
)

// judgeByTemplate is for nodes that follow a launch template's versions.
func judgeByTemplate(a, b *Side, differences change.Set, bytesDiffer bool) change.Outcome {
	reasons := change.Reasons{}
	onlyOneHasErrors := (a.Findings.Err() == nil) != (b.Findings.Err() == nil)

	switch {
	case bytesDiffer && onlyOneHasErrors:
		reasons.Add(change.Yes, "the user data changes, and only one side's is free of errors")
	case bytesDiffer && differences.IsEmpty():
		reasons.Add(change.Yes, "only the bytes differ, but that makes a new launch template version")
	case bytesDiffer:
		reasons.Add(change.Yes, "the user data changes, which makes a new launch template version")
	case areGroups(a, b) && !differences.IsEmpty():
		addRequestReasons(reasons, a.Group, b.Group)
		if a.Node.Size != b.Node.Size {
			reasons.Add(change.Maybe, "the user data is packed differently, which Terraform takes for a change")
		}
	}
	return reasons.Decide(differences, map[change.Verdict]string{change.No: "the launch template stays the same"})
}

// addRequestReasons compares the requests that create-launch-template would send.
func addRequestReasons(reasons change.Reasons, before, after *group.Group) {
	old, now := outlineOf(before), outlineOf(after)
	if aws.ToString(old.LaunchTemplateName) != aws.ToString(now.LaunchTemplateName) {
		reasons.Add(change.Yes, "a group of another name has another launch template")
		return
	}

	oldFields, newFields := launchtemplate.Fields(old.LaunchTemplateData), launchtemplate.Fields(now.LaunchTemplateData)
	for _, field := range change.Between(change.Launch, oldFields, newFields) {
		isLookedUp := strings.Contains(lo.FromPtr(field.Old)+lo.FromPtr(field.New), launchtemplate.LookedUp)
		switch {
		case !isLookedUp:
			reasons.Add(change.Yes, change.NewTemplate)
		case field.Name == "ImageId":
			reasons.Add(effectOnImage(before, after))
		default:
			reasons.Add(change.Maybe, "the template's "+field.Name+" depends on what the account has")
		}
	}

	if after.Config.Target == userdata.EKSFragment && versionChange(before, after) != change.No {
		reasons.Add(change.Maybe, "EKS replaces them when the node group's version follows the cluster's")
	}
}

func outlineOf(g *group.Group) *ec2.CreateLaunchTemplateInput {
	request, _ := g.Request() // its errors are among the side's
	return launchtemplate.Outline(request)
}

func versionChange(before, after *group.Group) change.Verdict {
	return change.OfVersion(before.Config.Cluster.KubernetesVersion, after.Config.Cluster.KubernetesVersion)
}

// effectOnImage is for two sides that look their image up in different ways.
func effectOnImage(before, after *group.Group) (change.Verdict, string) {
	old, now := launchspec.ReleaseOf(before.Launch.AMI), launchspec.ReleaseOf(after.Launch.AMI)
	pinsAnotherImage := old != "" && now != "" && old != now
	followsVersion := func(g *group.Group) bool { return g.HasAlias() || len(g.Launch.AMI) == 0 }

	switch {
	case pinsAnotherImage:
		return change.Yes, "the alias pins another image"
	case followsVersion(before) && followsVersion(after) && versionChange(before, after) == change.Yes:
		return change.Yes, "another Kubernetes version has another image"
	default:
		return change.Maybe, "the image depends on what the account has"
	}
}
