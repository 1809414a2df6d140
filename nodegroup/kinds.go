package nodegroup

import (
	"github.com/udgen/udgen/internal/input/cloudformation"
	"github.com/udgen/udgen/internal/input/cluster"
	"github.com/udgen/udgen/internal/input/eksctl"
	"github.com/udgen/udgen/internal/input/helm"
	"github.com/udgen/udgen/internal/input/karpenter"
	"github.com/udgen/udgen/internal/input/kustomize"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/native"
	"github.com/udgen/udgen/internal/input/terraform"
	"github.com/udgen/udgen/internal/input/unread"
)

// kinds has a row for each kind of input. A document goes to the first that claims it.
var kinds = []load.Kind{
	terraform.Kind,
	cloudformation.Kind,
	native.Kind,
	karpenter.Kind,
	karpenter.AutoModeClass,
	eksctl.Kind,
	kustomize.Kind, // before helm, as an overlay may patch what installs a chart
	kustomize.Unbuilt,
	helm.Kind,
	cluster.Kind,
	unread.Kind,
}
