package nodegroup

import (
	"io"
	"io/fs"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/userdata"
)

// Options say how to read the input.
type Options struct {
	// FS, if set, holds the files in place of the operating system. Its paths have slashes.
	FS fs.FS
	// Contents stand in for the files of these paths, so that an edit can be checked before it is saved.
	Contents map[string]string
	// Stdin is read for the path "-".
	Stdin io.Reader
	// FilesRoot is one more folder from which a NodeGroup may take files, beside
	// its own and the working directory.
	FilesRoot string
	// Exclude are patterns for the paths of a directory that are left out.
	Exclude []string
	// Variables fill in ${NAME} in the files, and $NAME outside user data. Other names stay as they are.
	Variables map[string]string
	// AllowVariables takes each variable that is left for an unknown value, with a note for each check that it keeps from
	// running. Every other check runs. Such a group's user data is not fit for a node.
	AllowVariables bool
	// Terraform, if it is set, has Terraform and OpenTofu source read too. Otherwise such a file that defines nodes is skipped.
	Terraform *TerraformOptions
	// CloudFormation has CloudFormation templates read too. Variables are then also their parameters.
	CloudFormation bool
	// GitOps has charts and overlays built by helm and kustomize from PATH, which are the only processes that Load starts.
	// It also warns of groups in forms that udgen cannot read, and follows no link out of the repository.
	GitOps bool
	// Deployments give the values of charts, overlays and root modules. One that the paths have no part in is passed over.
	Deployments []Deployment
	// KubernetesVersion holds for each group whose own version the input does not tell.
	KubernetesVersion string
	// KarpenterVersion, such as "1.15", is the one that pools and classes are checked against. Without it, GitOps takes the version
	// of the chart that the input installs. If there is none, only what every version that udgen covers refuses is an error.
	KarpenterVersion string
	// BeforeApply reads a Terraform plan's resources as they are now, and not as they will be.
	BeforeApply bool
	// Override changes each group, before the family and the cluster's details
	// are filled in. It is called for several groups at once. With it, no paths,
	// or only a cluster's description, yield one group called "default".
	Override func(*Group)
}

// TerraformOptions give the variables of each root module, beside its own terraform.tfvars and *.auto.tfvars.
type TerraformOptions struct {
	// Variables are as -var. They win over the files.
	Variables map[string]string
	// VarFiles are as -var-file.
	VarFiles []string
}

// Deployment is one environment of a chart, an overlay or a root module, as under inputs in .udgen.yaml.
type Deployment struct {
	Name string
	// Exactly one of these is set, to a folder. The first two need Options.GitOps, and the third Options.Terraform.
	Helm, Kustomize, Terraform string
	// Values are the chart's files, and VarFiles the root module's. A later one wins.
	Values, VarFiles []string
	// Variables and the versions win over those of the options.
	Variables         map[string]string
	KubernetesVersion string
	KarpenterVersion  string
}

// Input is the groups in some files, in the order in which they stand.
type Input struct {
	Groups []*Group
	// Findings are about the files. Each group has its own from Render or Validate.
	Findings userdata.Findings
	// Files counts those that hold something that udgen reads, and Skipped those that hold it in a form that it cannot.
	Files, Skipped int
	// Unknown names the variables and Terraform resources whose values kept part of the files from being read.
	// Each group has its own in [Group.Unfilled].
	Unknown []string
	// PartlyRead has the path of each thing whose change may reach nodes although no group shows it: a program, a chart whose
	// values are not all known, or a manifest that its kustomization does not list. The values serve only to compare two inputs.
	PartlyRead map[string]string
}

// Load reads files, directories (the files below them that mention one of udgen's
// kinds) and "-". After an error, which wraps [userdata.Findings], the groups that could
// be read are still there.
func Load(paths []string, options Options) (Input, error) {
	read := load.Paths(kinds, paths, options.internal())

	input := Input{
		Groups:   lo.Map(read.Groups, func(g *group.Group, _ int) *Group { return (*Group)(g) }),
		Findings: read.Findings,
		Files:    read.Files,
		Skipped:  read.Skipped,
		Unknown:  read.Unknown,

		PartlyRead: read.PartlyRead,
	}
	return input, input.Findings.Err()
}

func (o Options) internal() load.Options {
	options := load.Options{
		System:          files.System{FS: o.FS, Stdin: o.Stdin, Contents: o.Contents},
		FilesRoot:       o.FilesRoot,
		Exclude:         o.Exclude,
		Variables:       o.Variables,
		AllowsVariables: o.AllowVariables,
		BeforeApply:     o.BeforeApply,
		Terraform:       (*load.Terraform)(o.Terraform),
		CloudFormation:  o.CloudFormation,
		GitOps:          o.GitOps,

		Deployments:       lo.Map(o.Deployments, func(d Deployment, _ int) load.Deployment { return load.Deployment(d) }),
		KubernetesVersion: o.KubernetesVersion,
		KarpenterVersion:  o.KarpenterVersion,
	}

	if o.Override != nil {
		options.Override = func(g *group.Group) { o.Override((*Group)(g)) }
	}
	return options
}

// Validate returns the findings of the files and of every group, in order.
func (in Input) Validate() userdata.Findings {
	groups := lo.Map(in.Groups, func(g *Group, _ int) *group.Group { return g.internal() })
	all, _ := group.Validate(groups, in.Findings)
	return all
}
