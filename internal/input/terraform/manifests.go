package terraform

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

var apiVersionOfKarpenter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`apiVersion["']?\s*[:=]\s*["']?karpenter\.(sh|k8s\.aws)/`)
})

func definesPool(written string) bool {
	return strings.Contains(written, "karpenter.") && apiVersionOfKarpenter().MatchString(written)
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

	rd.hasNodes = true
	file.Environment = rd.environmentOfManifests()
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

// environmentOfManifests has the version of the root module's cluster, if that is known.
func (rd *sourceReader) environmentOfManifests() manifest.Environment {
	environment := rd.environment
	environment.KubernetesVersion = cmp.Or(rd.stack.onlyVersion(), environment.KubernetesVersion)
	return environment
}
