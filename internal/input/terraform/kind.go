// Package terraform reads Terraform's and OpenTofu's source and plans. Both give the same resources, which the package judge checks.
package terraform

import (
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/terraform/config"
)

// Kind is a folder of source, or a plan as terraform show -json prints it.
var Kind = load.Kind{
	Marks:  []manifest.Mark{{Text: `"terraform_version"`, Weak: true}},
	Claims: func(d *manifest.Document) bool { return d.File.Plan != "" },
	NewReader: func(run *load.Run) load.Reader {
		return func(r *finding.Report, d *manifest.Document) { readPlan(run, r, d.File) }
	},

	Takes:     func(run *load.Run, name string) bool { return run.Terraform != nil && config.IsSource(name) },
	ReadFiles: readSource,
}

// The types of resource that udgen reads.
const (
	launchTemplate      = "aws_launch_template"
	launchConfiguration = "aws_launch_configuration"
	autoScalingGroup    = "aws_autoscaling_group"
	managedNodeGroup    = "aws_eks_node_group"
	eksCluster          = "aws_eks_cluster"
	kubectlManifest     = "kubectl_manifest"
	kubernetesManifest  = "kubernetes_manifest"
	helmRelease         = "helm_release"
)

var typesToRead = []string{
	launchTemplate, launchConfiguration, autoScalingGroup, managedNodeGroup, eksCluster, kubectlManifest, kubernetesManifest,
}
