package userdata

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
)

// checkTarget applies what the node's owner asks of any user data.
func (i *inspector) checkTarget(target Target) {
	at := i.source.At
	i.Findings = slices.DeleteFunc(i.Findings, func(f *diag.Finding) bool { return f.Code == diag.BootstrapMissing })
	if target != EKSFragment {
		i.requireBootstrap()
		return
	}
	if call, calls := lo.Find(i.found.Scripts, func(s family.Script) bool { return s.Stage == family.Bootstrap }); calls {
		i.Errorf(at.At(call.Line, 0), diag.BootstrapCalled,
			"this calls the bootstrap, and EKS adds its own call, whose labels and taints are then lost").
			Hint("remove the call, or name an image in the launch template")
	} else if i.found.Bootstraps {
		i.Warnf(at, diag.BootstrapCalled,
			"this gives the cluster's details, which EKS adds itself when the launch template names no image").
			Hint("remove them, or name an image")
	}
	if i.source.Kind == family.KindCloudInit || i.source.Kind == family.KindNodeConfig {
		i.Errorf(at, diag.TargetUnsupported, "EKS merges its bootstrap only into a MIME archive, and this is %s", i.source.Kind).
			Hint("wrap it in one: udgen render --target eks-fragment does that")
	}
}

func (i *inspector) requireBootstrap() {
	if i.found.Bootstraps || i.Failed() {
		return
	}
	// What a script fetches or starts may do it in a way that udgen cannot follow.
	mayBootstrap := lo.SomeBy([]string{"bootstrap", "nodeadm init", "#include", "kubeadm join"}, func(word string) bool {
		return strings.Contains(strings.ToLower(i.source.Text), word)
	})
	i.Add(lo.Ternary(mayBootstrap, diag.Warning, diag.Error), i.source.At, diag.BootstrapMissing,
		"nothing that udgen can see in this user data joins the node to a cluster, and nothing else adds a bootstrap").
		Hint("add it; for a managed node group, you can instead name no image in the launch template")
}
