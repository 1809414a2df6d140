package cloudformation

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/cloudformation/template"
	"github.com/udgen/udgen/internal/input/judge"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
)

const (
	getProcessed = "aws cloudformation get-template --stack-name STACK --template-stage Processed --query TemplateBody --output json"
	// checkProcessed also works before a stack is updated, with --change-set-name.
	checkProcessed = "check what CloudFormation makes of it: " + getProcessed + load.IntoUdgen
	checkItsOwn    = "get its template, and check that with udgen validate FILE --var NAME=VALUE for each parameter that it is passed"
)

var (
	// namesNodes matches a name that suggests nodes, if it is one in a template about EKS.
	namesNodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)node|worker`) })
	namesGroup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)node.?(group|pool)`) })
	// namesOtherThings has the stacks that CDK adds to each cluster, and ElastiCache, which has node groups too.
	namesOtherThings = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)ClusterResourceProvider|KubectlProvider|redis|valkey|elasticache`)
	})
	// fileInURL leaves out the bucket and the folder, whose names all the stacks of a project share.
	fileInURL      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^/\s]+\.(ya?ml|json|template)\b`) })
	jinjaStatement = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*(\{%|<%)`) })
)

// otherStacks are the types that bring resources of their own, from a template that udgen does not follow.
var otherStacks = []string{
	"AWS::CloudFormation::StackSet", "AWS::Serverless::Application", "AWS::ServiceCatalog::CloudFormationProvisionedProduct",
}

// otherLaunchers are the types that may have user data, and give no group.
var otherLaunchers = []string{"AWS::EC2::Instance", "AWS::EC2::SpotFleet"}

// mayBearOnNodes is false for a type that udgen neither reads nor warns of.
func mayBearOnNodes(resourceType string) bool {
	return resourceType == "" || slices.Contains(slices.Concat(evaluatedTypes, otherStacks, otherLaunchers), resourceType) ||
		strings.HasSuffix(resourceType, "::MODULE") || holdsManifest(resourceType) ||
		hasWordEKS(resourceType) || namesGroup().MatchString(resourceType)
}

// suggestsNodes judges a resource whose own template is not at hand, by its name, its location and its parameters.
func suggestsNodes(s *stack, r *template.Resource) bool {
	location := r.Written("Properties", "TemplateURL") + " " + r.Written("Properties", "Location")
	what := strings.Join([]string{r.ID, r.Type, r.Written("Properties", "ProductName"), fileInURL().FindString(location)}, " ")
	if r.Type == "" {
		what += " " + r.Written()
	}

	switch {
	case namesOtherThings().MatchString(what):
		return false
	case hasWordEKS(what) || namesGroup().MatchString(what) || MentionsNodes(r.Written()):
		return true
	default:
		takesGroup := slices.ContainsFunc(r.ParameterNames(), namesGroup().MatchString)
		mayBeOfEKS := namesNodes().MatchString(what) && s.file.hasWordEKS
		return takesGroup || mayBeOfEKS || namesGroup().MatchString(location)
	}
}

// skipUnexpanded warns of all in a stack that may make nodes in a way that udgen does not follow.
func (rd *reader) skipUnexpanded(s *stack) {
	for _, r := range s.Resources {
		if !isEvaluated(r) && mayBearOnNodes(r.Type) && s.Exists(r).Truth != template.False {
			rd.skipResource(s, r)
		}
	}

	for _, call := range rd.of(nestedStack) {
		if call.stack == s && call.child == nil {
			rd.skipMissing(call)
		}
	}

	if s.HasMacros() && (s.hasGroup || s.isAboutNodes()) {
		macro := s.Macros[0]
		rd.skip(macro.At, "the macro "+finding.Short(cmp.Or(macro.Text, "here"))+" may change or add node groups", checkProcessed)
	}
}

func (s *stack) isAboutNodes() bool { return s.file.mentionsNodes || s.hasCluster }

func (rd *reader) skipResource(s *stack, r *template.Resource) {
	switch {
	case strings.EqualFold(r.Type, nodegroup) && !s.HasMacros():
		rd.hasMetNodes = true
		rd.count(s.file)
		rd.run.Report(func(report *finding.Report) {
			report.Errorf(r.TypeAt, finding.StackInvalid, "CloudFormation has no type %s", r.Type).Hint("write %s", nodegroup)
		})
	case r.Type == "":
		rd.skipUntyped(s, r)
	case r.IsModule() && suggestsNodes(s, r):
		rd.skip(r.At, "this module may make nodes", checkProcessed)
	case slices.Contains(otherStacks, r.Type) && suggestsNodes(s, r):
		rd.skip(r.At, "the template that this deploys may make nodes", checkItsOwn)
	case slices.Contains(otherLaunchers, r.Type) && judge.HasBootstrapMark(r.Written("Properties")):
		rd.skip(r.At, "this launches EKS nodes without a launch template", "move the user data into an "+launchTemplate)
	case strings.HasSuffix(r.Type, "HelmChart") || strings.HasSuffix(r.Type, "::Helm"):
		if mentionsKarpenter(r.Written("Properties")) {
			rd.skip(r.At, "the values of this chart seem to define a NodePool or an EC2NodeClass", "helm template CHART"+load.IntoUdgen)
		}
	case strings.HasPrefix(r.Type, "Custom::") && strings.HasSuffix(strings.ToLower(r.Type), "nodegroup"):
		rd.skip(r.At, "this custom resource seems to make a node group", "check its user data with udgen inspect --launch-template NAME")
	}
}

// skipUntyped is for a loop or a macro among the resources.
func (rd *reader) skipUntyped(s *stack, r *template.Resource) {
	written := r.Written()
	switch {
	case strings.HasPrefix(r.ID, "Fn::ForEach"):
		makesNodes := MentionsNodes(written) || (strings.Contains(written, nestedStack) && suggestsNodes(s, r))
		if makesNodes || (strings.Contains(written, "::Launch") && s.isAboutNodes()) {
			rd.skip(r.At, "this Fn::ForEach makes node groups or their templates", checkProcessed)
		}
	case suggestsNodes(s, r) || (r.ID == "Fn::Transform" && s.isAboutNodes()):
		rd.skipFunction(r.At, "this may stand for node groups", r.Written("Type"))
	}
}

// skipFunction names the tool that can expand a function.
func (rd *reader) skipFunction(at finding.Place, why, function string) {
	if strings.Contains(function, "!Rain::") {
		rd.skip(at, why, "rain pkg "+load.ShellWord(at.Spell("").File)+load.IntoUdgen)
		return
	}
	rd.skip(at, why, checkProcessed)
}

// strayGroup finds a resource that makes nodes in a document that is no template, such as a serverless.yml or a snippet.
func strayGroup(n *tree.Node) *tree.Node {
	resourceType := n.Get("Type").String()
	isTemplate := resourceType == launchTemplate || resourceType == launchConfiguration
	if n.Get("Properties").Is(tree.Map) && (resourceType == nodegroup || (isTemplate && judge.HasBootstrapMark(n.Inline()))) {
		return n
	}

	for _, child := range slices.Concat(n.Entries(), n.Items()) {
		if found := strayGroup(child); found != nil {
			return found
		}
	}
	return nil
}

func skipStrayGroup(run *load.Run, file *manifest.File) {
	for _, root := range file.Documents {
		if !claims(&manifest.Document{File: file, Root: root}) {
			continue
		}

		run.SkipAt(file.At(strayGroup(root)), "this makes nodes, but is not under the Resources of a whole template",
			"check the template that it becomes: "+getProcessed+load.IntoUdgen)
		if len(file.Documents) == 1 {
			run.LeaveOut(file)
		}
		return
	}
}
