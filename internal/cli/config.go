package cli

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/project"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// readWholeRepositories is for the commands that read every form of input, and so .udgen.yaml too.
func (f *groupFlags) readWholeRepositories() {
	f.readsSource = true
	f.set.StringVar(&f.config, "config", "", "the `file` to use in the place of the nearest "+project.FileName)
}

// configFor is the file that holds for some paths, or "". Each side of a diff has its own.
func (f *groupFlags) configFor(paths []string) string {
	if !f.readsSource || f.config != "" {
		return f.config
	}

	first := lo.FirstOr(paths, ".")
	return project.Find(files.System{}.RepositoryOf([]string{first}, ""), first)
}

// configure adds the file's settings to the options, below those of the flags. After an error it adds none.
func (a *app) configure(f *groupFlags, options *nodegroup.Options, paths []string) userdata.Findings {
	name := f.configFor(paths)
	if name == "" || len(paths) == 0 {
		return nil
	}

	repository := files.System{}.RepositoryOf(append(slices.Clone(paths), name), f.filesRoot)
	config, findings := project.Read(repository, name)
	if f.isOfBase { // which may have today's file, with inputs that are new
		config.Deployments, config.Ignore = slices.DeleteFunc(config.Deployments, lacksFiles), nil
		findings = lo.Reject(findings, func(f userdata.Finding, _ int) bool { return f.Severity == userdata.Error })
	}
	if findings.Err() != nil {
		return findings
	}

	isNoFlag := func(name, _ string) bool { return !lo.HasKey(f.filled, name) }
	variables := lo.PickBy(config.Variables, isNoFlag)
	options.Variables = lo.Assign(variables, options.Variables)
	options.Terraform = &nodegroup.TerraformOptions{Variables: lo.Assign(variables, f.terraform.Variables), VarFiles: f.terraform.VarFiles}
	options.Exclude = slices.Concat(options.Exclude, config.Exclude)

	for _, d := range config.Deployments {
		d.Variables = lo.Assign(lo.PickBy(d.Variables, isNoFlag), f.terraform.Variables)
		d.KubernetesVersion = cmp.Or(options.KubernetesVersion, d.KubernetesVersion)
		d.KarpenterVersion = cmp.Or(f.karpenterVersion, d.KarpenterVersion)
		options.Deployments = append(options.Deployments, nodegroup.Deployment(d))
	}
	options.KarpenterVersion = cmp.Or(f.karpenterVersion, config.KarpenterVersion)
	if !f.discover { // which asks EKS
		options.KubernetesVersion = cmp.Or(options.KubernetesVersion, config.KubernetesVersion)
	}

	a.ignored = lo.Union(a.ignored, config.Ignore)
	return findings
}

// lacksFiles goes by the empty paths that the reader leaves for those that do not exist.
func lacksFiles(d load.Deployment) bool {
	return d.Folder() == "" || slices.Contains(slices.Concat(d.Values, d.VarFiles), "")
}
