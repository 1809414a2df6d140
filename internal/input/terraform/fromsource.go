package terraform

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/terraform/config"
	"github.com/udgen/udgen/internal/input/terraform/eksmodule"
	"github.com/udgen/udgen/internal/input/terraform/lang"
	"github.com/udgen/udgen/internal/text"
)

var (
	// marksOfNodes show that a file is about node groups.
	marksOfNodes = []string{managedNodeGroup, "terraform-aws-modules/eks", "terraform-aws-eks", "karpenter.sh/v", "karpenter.k8s.aws/v"}
	// weakMarks show that it may be.
	weakMarks = []string{
		launchTemplate, launchConfiguration, kubectlManifest, kubernetesManifest, "node_group", "node-group", "nodegroup", "worker_group",
		"eks-workers", "node_pool", "NodePool", helmRelease,
	}
)

const planInstead = "terraform plan -out=plan && terraform show -json plan" + load.IntoUdgen

// sourceReader reads one root module.
type sourceReader struct {
	*config.Configuration
	run         *load.Run
	folder      string
	environment manifest.Environment
	stack       *stack
	// templates has each launch template and configuration by the ways in which a group may name it.
	templates map[string]*resource
	// hasNodes is set once it has met a group, whether or not it could check it.
	hasNodes bool
	// hasPools is the same for Karpenter's kinds.
	hasPools bool
}

func readSource(run *load.Run, names []string) {
	if run.Terraform == nil {
		return
	}

	options := config.Options{
		Repository: run.Repository(),
		Variables:  run.Terraform.Variables,
		VarFiles:   run.Terraform.VarFiles,
		Marks:      slices.Concat(marksOfNodes, weakMarks),
		Mention:    definesPool,
		Types:      typesToRead,
		Output:     eksmodule.Output,
	}
	if run.GitOps {
		options.Types = append(slices.Clone(typesToRead), helmRelease)
	}

	isDeployed := map[string]bool{}
	for _, d := range run.Deployments {
		if d.Terraform != "" {
			isDeployed[run.System.RealPath(d.Terraform)] = true
			readRoot(run, config.NewReader(withValuesOf(d, options)), d.Terraform, d.Environment())
		}
	}

	reader := config.NewReader(options)
	for _, folder := range reader.Roots(names) {
		if isDeployed[run.System.RealPath(folder)] {
			continue
		}

		rd := readRoot(run, reader, folder, manifest.Environment{Scope: folder})
		if rd.hasNodes && len(options.VarFiles) == 0 {
			noteOtherVarFiles(run, folder)
		}
	}
}

// withValuesOf lets a deployment's own values win over the variables of the run. The run's files still come after its own.
func withValuesOf(d load.Deployment, options config.Options) config.Options {
	for _, name := range d.VarFiles {
		content, _ := options.Repository.Read(name, lang.MaxFile) // the reader reports what is wrong with the file
		scalars, _ := config.Scalars(name, content)
		options.Variables = lo.OmitByKeys(options.Variables, lo.Keys(scalars))
	}

	options.Variables = lo.Assign(options.Variables, d.Variables)
	options.VarFiles = slices.Concat(d.VarFiles, options.VarFiles)
	return options
}

func readRoot(run *load.Run, reader *config.Reader, folder string, environment manifest.Environment) *sourceReader {
	rd := &sourceReader{Configuration: reader.Read(folder), run: run, folder: folder, environment: environment}
	rd.read()
	rd.reportUnread()
	return rd
}

func (rd *sourceReader) read() {
	rd.stack = newStack(lo.Map(rd.Resources, func(r *attribute.Resource, _ int) *resource { return &resource{Resource: r} }))
	rd.linkTemplates()

	var sources []*Source
	for _, call := range rd.Calls {
		sources = append(sources, rd.readCall(call)...)
	}

	// The module's groups come first, as they may use some of the templates.
	sources = slices.Concat(sources, rd.stack.groups(sources...))
	for _, source := range sources {
		source.imageName, source.imageOwner = rd.imageNameOf(source.template)
	}
	if rd.Refusal() != nil {
		return
	}

	for _, source := range sources {
		rd.addGroup(source)
	}
	for _, applied := range rd.stack.of(kubectlManifest, kubernetesManifest) {
		rd.readManifest(applied)
	}
	for _, release := range rd.stack.of(helmRelease) {
		rd.readRelease(release)
	}

	if !rd.hasPools && len(rd.Mentions) > 0 {
		rd.skip(rd.Mentions[0], "this seems to define a NodePool or an EC2NodeClass, but not in a manifest resource",
			"render the chart or the manifest that gets it, and pipe that into udgen validate -")
	}

	// The values may come from Terragrunt, or from a pipeline.
	if !rd.hasNodes && len(rd.SwitchedOff) > 0 {
		rd.skip(rd.SwitchedOff[0], "with the variables' defaults this makes no nodes",
			"give their values with --var-file, or under inputs in .udgen.yaml")
	}
}

func (rd *sourceReader) addGroup(source *Source) {
	rd.hasNodes = true
	name, at := source.start()
	file := at.Spell("").File
	if rd.run.IsExcluded(file) {
		return
	}
	rd.run.CountFile(file)

	folder, environment := rd.folder, rd.environment // so that the reader need not be kept
	rd.run.AddGroup(func() *group.Group { return source.preset(group.NewAt(name, at, folder, source).In(environment)) })
}

func (rd *sourceReader) linkTemplates() {
	rd.templates = map[string]*resource{}
	for _, template := range rd.stack.of(launchTemplate, launchConfiguration) {
		rd.templates["${"+template.Address+".id}"] = template
		rd.templates["${"+template.Address+".name}"] = template
		if name := template.Get("name"); name.HasContent() {
			rd.templates[text.ShowHoles(name.Text)] = template
		}

		if template.Type == launchConfiguration {
			encodeUserData(template.Attributes)
		}
	}

	for _, user := range rd.stack.of(managedNodeGroup, autoScalingGroup) {
		reference, block := user.templateReference()
		user.template = rd.templateNamed(block.Get(reference.idKey), block.Get(reference.nameKey), user.Get("launch_configuration"))
	}
}

func (rd *sourceReader) templateNamed(names ...*attribute.Value) *resource {
	for _, name := range names {
		if template := rd.templates[text.ShowHoles(name.String())]; template != nil {
			return template
		}
	}
	return nil
}

// encodeUserData gives a launch configuration its user_data in base64, as a template has it.
func encodeUserData(attributes *attribute.Value) {
	if encoded := attributes.Get("user_data_base64"); encoded.HasContent() {
		attributes.Set("user_data", encoded)
		return
	}

	// The provider takes base64 here too.
	if plain := attributes.Get("user_data"); plain.HasContent() && plain.Plain == nil && !plain.IsUnknown() {
		plain.Plain = text.Assemble(plain.Piece())
		plain.Text = base64.StdEncoding.EncodeToString([]byte(plain.Text))
		plain.Traced = nil
	}
}

func (rd *sourceReader) skip(at finding.Place, why, remedy string) {
	if !rd.run.IsExcluded(at.Spell("").File) {
		rd.hasNodes = true
		rd.run.SkipAt(at, why, remedy)
	}
}

// reportUnread says nothing of a folder that has no nodes.
func (rd *sourceReader) reportUnread() {
	isAboutNodes := func(file config.BrokenFile) bool {
		return slices.ContainsFunc(marksOfNodes, func(mark string) bool { return strings.Contains(file.Content, mark) })
	}
	if !rd.hasNodes && rd.Refusal() == nil && !slices.ContainsFunc(rd.BrokenSources, isAboutNodes) {
		return
	}

	for _, file := range rd.BrokenVarFiles {
		rd.reportBroken(file, "give its values with --var-file, in a file that udgen can read")
	}
	for _, file := range rd.BrokenSources {
		rd.reportBroken(file, planInstead)
	}

	// Most releases and manifests have nothing to do with nodes, so a large one is no fault.
	refusal := rd.Refusal()
	mayBeOfAnything := slices.Contains([]string{helmRelease, kubectlManifest, kubernetesManifest}, rd.RefusedType)
	if mayBeOfAnything && refusal.Code == finding.Limit {
		rd.skip(refusal.At, refusal.Message, planInstead)
		refusal = nil
	}

	rd.run.Report(func(r *finding.Report) {
		for _, broken := range rd.BrokenTemplates() {
			r.Errorf(broken.At, finding.TerraformSyntax, "Terraform cannot parse this template: %s", broken.Message).
				Hint("where the script means its own variable, write $${NAME}")
		}

		if refusal != nil {
			r.Errorf(refusal.At, refusal.Code, "%s, so nothing in %s is checked", refusal.Message, rd.folder).
				Hint("correct that; if Terraform accepts it, check a plan: %s", planInstead)
		}
	})
}

func (rd *sourceReader) reportBroken(file config.BrokenFile, remedy string) {
	if file.Code != finding.Syntax {
		rd.skip(file.At, "this file cannot be read, as "+file.Message, remedy)
		return
	}

	if !rd.run.IsExcluded(file.At.Source.Name) {
		rd.run.Report(func(r *finding.Report) {
			r.Errorf(file.At, finding.TerraformSyntax, "Terraform cannot parse this file: %s", file.Message).
				Hint("terraform validate says more")
		})
	}
}
