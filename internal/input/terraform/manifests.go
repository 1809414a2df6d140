package terraform

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

var apiVersionOfKarpenter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`apiVersion["']?\s*[:=]\s*["']?karpenter\.(sh|k8s\.aws)/`)
})

func definesPool(written string) bool {
	return strings.Contains(written, "karpenter.") && apiVersionOfKarpenter().MatchString(written)
}

func isBeforeV1(root *tree.Node) bool {
	isForNodes := slices.Contains([]string{"Provisioner", "AWSNodeTemplate", "NodePool", "EC2NodeClass"}, root.Get("kind").String())
	return isKarpenters(root) && isForNodes && !strings.HasSuffix(root.Get("apiVersion").String(), "/v1")
}

// readManifest hands the NodePool or the class that a resource applies to its own reader.
func (rd *sourceReader) readManifest(applied *resource) {
	body := applied.Get("yaml_body")
	if body.IsUnknown() && addressOfPool().MatchString(applied.Address) {
		rd.hasPools = true
		rd.skip(body.KeyAt, "this manifest depends on "+text.HoleNames(body.Text)[0]+", which is not known",
			"give the variables with --var-file, or check a plan: "+planInstead)
	}

	mentionsKind := strings.Contains(body.String(), "karpenter.sh/v") || strings.Contains(body.String(), "karpenter.k8s.aws/v")
	if !mentionsKind {
		return
	}

	file := manifest.ParseTraced(text.Assemble(body.Piece()))
	if len(file.Findings) == 0 && !slices.ContainsFunc(file.Documents, isKarpenters) {
		return
	}

	rd.hasPools = true
	if rd.run.IsExcluded(file.Name) {
		return
	}

	// A folder may well be for a cluster that still runs that Karpenter.
	if i := slices.IndexFunc(file.Documents, isBeforeV1); i >= 0 {
		rd.skip(file.At(file.Documents[i]), "this is for a Karpenter from before its v1 API", "follow Karpenter's migration guide to v1")
		return
	}

	rd.hasNodes = true
	file.Scope = rd.folder
	file.KubernetesVersion = rd.stack.onlyVersion()
	rd.run.CountFile(file.Name)
	rd.run.AddFindings(file.Findings)

	// Later documents are lost, but they are checked all the same.
	rd.run.Report(func(r *finding.Report) {
		for i, root := range file.Documents {
			if i > 0 && isKarpenters(root) {
				r.Warnf(file.At(root), finding.InputDropped, "kubectl_manifest drops this, as it applies only the first document").
					See(applied.At, "the resource").
					Hint("give each document a resource of its own, as with kubectl_file_documents and for_each")
			}
		}
	})
	readKarpenters(rd.run, file, file.Documents)
}
