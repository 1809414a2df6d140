package diff

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/samber/lo"

	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/launchtemplate"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const templateChanges = "the launch template changes"

// decideByTemplate is for nodes that follow a launch template's versions.
func (c *Comparison) decideByTemplate(a, b *Side) {
	r := reasons{}
	switch {
	case c.BytesDiffer && (a.Findings.Err() == nil) != (b.Findings.Err() == nil):
		r.add(Yes, "the user data changes, and only one side's is free of errors")
	case c.BytesDiffer && len(c.Changes)+len(c.Scripts) == 0:
		r.add(Yes, "only the bytes differ, but that makes a new launch template version")
	case c.BytesDiffer:
		r.add(Yes, "the user data changes, which makes a new launch template version")
	case a.Group != nil && b.Group != nil && len(c.Changes)+len(c.Scripts) > 0:
		r.addForRequests(a.Group, b.Group)
		if a.Node.Size != b.Node.Size {
			r.add(Maybe, "the user data is packed differently, which Terraform takes for a change")
		}
	}
	c.decide(r, map[Verdict]string{No: "the launch template stays the same"})
}

// addForRequests compares the requests that create-launch-template would send.
func (r reasons) addForRequests(before, after *nodegroup.Group) {
	old, now := outlineOf(before), outlineOf(after)
	if aws.ToString(old.LaunchTemplateName) != aws.ToString(now.LaunchTemplateName) {
		r.add(Yes, "a group of another name has another launch template")
		return
	}
	for _, change := range changes(kindLaunch, launchtemplate.Fields(old.LaunchTemplateData),
		launchtemplate.Fields(now.LaunchTemplateData)) {
		switch isLookedUp := strings.Contains(lo.FromPtr(change.Old)+lo.FromPtr(change.New), launchtemplate.LookedUp); {
		case !isLookedUp:
			r.add(Yes, templateChanges)
		case change.Name == "ImageId":
			r.add(effectOnImage(before, after))
		default:
			r.add(Maybe, "the template's "+change.Name+" depends on what the account has")
		}
	}
	if after.Config.Target == userdata.EKSFragment && versionChanges(before, after) != No {
		r.add(Maybe, "EKS replaces them when the node group's version follows the cluster's")
	}
}

func outlineOf(g *nodegroup.Group) *ec2.CreateLaunchTemplateInput {
	request, _ := g.Request() // its errors are among the side's
	return launchtemplate.Outline(request)
}

// effectOnImage is for two sides that look their image up in different ways.
func effectOnImage(before, after *nodegroup.Group) (Verdict, string) {
	byAlias := func(g *nodegroup.Group) bool { return hasAlias(g) || len(g.Launch.AMI) == 0 }
	old, now := launchspec.ReleaseOf(before.Launch.AMI), launchspec.ReleaseOf(after.Launch.AMI)
	switch {
	case old != "" && now != "" && old != now:
		return Yes, "the alias pins another image"
	case byAlias(before) && byAlias(after) && versionChanges(before, after) == Yes:
		return Yes, "another Kubernetes version has another image"
	}
	return Maybe, "the image depends on what the account has"
}
