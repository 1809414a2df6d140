package launchtemplate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// LookedUp starts each value of an [Outline] that only the account can give.
const LookedUp = "(looked up) "

// Outline is the request that [Client.Build] would make, less its user data, with no call to AWS.
// A value that Build looks up is replaced by all that the look-up depends on. So two
// requests with equal outlines and equal user data give equal templates in one account.
func Outline(request Request) *ec2.CreateLaunchTemplateInput {
	b := newBuilder(nil, request)
	b.adapt()

	b.image.ID = b.outlineImage()
	b.instanceTypes = b.outlineInstanceTypes()
	b.securityGroups = b.outlineSecurityGroups()
	if role := b.Spec.Role; role != "" {
		b.roleProfile = &iamtypes.InstanceProfile{InstanceProfileName: new(lookedUp("role", nameOf(role)))}
	}

	return b.input(userdata.Result{})
}

func lookedUp(inputs ...any) string { return LookedUp + fmt.Sprintf("%v", inputs) }

func (b *builder) outlineImage() string {
	selectors := b.Spec.AMI
	switch {
	case b.Config.Target == userdata.EKSFragment:
		return ""
	case onlyImageID(selectors) != "":
		return selectors[0].ID
	case len(selectors) == 1 && selectors[0].SSMParameter != "":
		return lookedUp(selectors)
	case len(selectors) == 0:
		latest := launchspec.Alias{Family: b.Config.Family, Version: launchspec.Latest}
		selectors = []launchspec.ImageSelector{{Alias: latest.String()}}
	}

	// The sizes of one series have the same processor and accelerator.
	series := lo.Map(b.Spec.InstanceTypes, func(name string, _ int) string { return strings.Split(name, ".")[0] })
	minor, _ := kubelet.Minor(b.Config.Cluster.KubernetesVersion)
	return lookedUp(selectors, b.Config.Family, minor, b.Spec.Architecture, sortedSet(series))
}

func (b *builder) outlineInstanceTypes() []string {
	names := sortedSet(b.Spec.InstanceTypes)
	if b.Spec.Architecture != "" && len(names) > 1 {
		return []string{lookedUp(b.Spec.Architecture, names)}
	}
	return names
}

func (b *builder) outlineSecurityGroups() []string {
	selectors := b.Spec.SecurityGroups
	usesClusterGroup := len(selectors) == 0 && b.Config.Target != userdata.EKSFragment

	if ids, areIDs := idsOf(selectors); areIDs && !usesClusterGroup {
		return ids
	}
	return []string{lookedUp(b.Config.Cluster.Name, selectors)}
}

// Fields flattens a template's data, less its user data, so that two can be compared.
func Fields(data *types.RequestLaunchTemplateData) map[string]string {
	fields := map[string]string{}
	flatten("", awsapi.CLIInput(data), fields)
	delete(fields, "UserData")
	return fields
}

// flatten adds each scalar of a JSON value to fields. A list of strings counts as one.
func flatten(path string, value any, fields map[string]string) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, member := range value {
			flatten(strings.TrimPrefix(path+"."+key, "."), member, fields)
		}
	case []any:
		if _, isText := value[0].(string); isText {
			texts := lo.Map(value, func(item any, _ int) string { return fmt.Sprint(item) })
			fields[path] = "[" + strings.Join(sortedSet(texts), ", ") + "]"
			return
		}

		for i, item := range value {
			flatten(path+"."+takeName(item, i), item, fields)
		}
	default:
		fields[path] = fmt.Sprint(value)
	}
}

// takeName removes from an item of a list the field that identifies it, as EC2 does not keep their order.
func takeName(item any, position int) string {
	members, _ := item.(map[string]any)
	for _, key := range []string{"Key", "ResourceType", "DeviceName"} {
		if name, isNamed := members[key].(string); isNamed {
			delete(members, key)
			return name
		}
	}
	return strconv.Itoa(position)
}
