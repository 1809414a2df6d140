package cloudformation

import (
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/cloudformation/template"
	"github.com/udgen/udgen/internal/input/judge"
)

// MentionsNodes reports whether the text of a template seems to make EKS nodes.
func MentionsNodes(content string) bool {
	if strings.Contains(content, nodegroup) || mentionsKarpenter(content) {
		return true
	}

	hasTemplate := strings.Contains(content, launchTemplate) || strings.Contains(content, launchConfiguration)
	return hasTemplate && (judge.HasBootstrapMark(content) || hasClusterTag(content))
}

// hasWordEKS is false for "weeks". It uses no pattern, which would take long to search a whole file.
func hasWordEKS(s string) bool {
	if strings.Contains(s, "EKS") || strings.Contains(s, "Eks") {
		return true
	}

	for start := 0; ; start += len("eks") {
		i := strings.Index(s[start:], "eks")
		if i < 0 {
			return false
		}

		start += i
		if start == 0 || !unicode.IsLetter(rune(s[start-1])) {
			return true
		}
	}
}

func hasClusterTag(written string) bool {
	return strings.Contains(written, judge.ClusterTag) && !isOtherKubernetes(written)
}

// isOtherKubernetes is true for the nodes of other distributions, which have the cluster's tag too.
func isOtherKubernetes(written string) bool {
	marks := []string{"kubeadm", "nodeup", "k8s.io/role/", "k3s", "rke2", "rancher", "ignition"}
	return lo.SomeBy(marks, func(mark string) bool { return strings.Contains(written, mark) })
}

// launchesNodes decides for a template that no managed group uses.
func (r *resource) launchesNodes(users []*resource) bool {
	userData, image := r.forJudge.Get("user_data"), r.image()
	mayHideBootstrap := userData == nil || r.hasBootstrapInInit() || r.HasOpenChoice || len(r.Unexpanded) > 0
	isNamedForEKS := r.stack.file.hasWordEKS && (namesNodes().MatchString(r.ID) || len(r.Unexpanded) > 0)

	switch {
	case judge.MentionsEKS(r.forJudge):
		return true
	case mayHideBootstrap && judge.HasBootstrapMark(r.Written()): // which has both branches of an Fn::If
		return true
	case image.lacksKubelet || isOtherKubernetes(r.Written()):
		return false
	case userData.IsUnknown() && (image.hasKubelet || isNamedForEKS):
		return true
	}

	isOthers := slices.ContainsFunc(users, func(user *resource) bool { return isOtherKubernetes(user.Written()) })
	scaling := lo.Map(users, func(user *resource, _ int) *attribute.Resource { return user.forJudge })

	// A single instance of an EKS image may be there to build another image.
	mayBeForInstance := len(users) == 0 && r.stack.hasOtherLauncher()
	return !isOthers && (judge.HasClusterTag(r.forJudge, scaling) || (image.hasKubelet && !mayBeForInstance))
}

func (s *stack) hasOtherLauncher() bool {
	return slices.ContainsFunc(s.Resources, func(r *template.Resource) bool { return slices.Contains(otherLaunchers, r.Type) })
}

// scalesNodes decides for an Auto Scaling group whose template is not at hand. The tag counts in any branch of an Fn::If.
func (r *resource) scalesNodes() bool {
	isTagged := judge.HasClusterTag(nil, []*attribute.Resource{r.forJudge}) && !isOtherKubernetes(r.Written())
	mayHideTag := r.HasOpenChoice || !r.Properties.HasContent()
	return isTagged || (mayHideTag && hasClusterTag(r.Written()))
}

// hasBootstrapInInit reports whether the files or commands that cfn-init gets are an EKS node's.
func (r *resource) hasBootstrapInInit() bool {
	return judge.HasBootstrapMark(r.Written("Metadata", "AWS::CloudFormation::Init"))
}
