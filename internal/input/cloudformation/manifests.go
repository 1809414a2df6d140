package cloudformation

import (
	"regexp"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/cloudformation/template"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// holdsManifest is true for the types that apply their Manifest to a cluster.
func holdsManifest(resourceType string) bool {
	return resourceType == "Custom::AWSCDK-EKS-KubernetesResource" || resourceType == "AWSQS::Kubernetes::Resource"
}

// apiVersionOfKarpenter allows for the escapes of JSON inside JSON.
var apiVersionOfKarpenter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`apiVersion[\\"']*\s*:\s*[\\"']*karpenter\.(sh|k8s\.aws)/`)
})

func mentionsKarpenter(written string) bool {
	return strings.Contains(written, "karpenter.") && apiVersionOfKarpenter().MatchString(written)
}

var namesPool = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)node.?(pool|class)`) })

// mayHoldPool spares the work on the many manifests that are about other things.
func mayHoldPool(r *template.Resource) bool {
	written := r.Written("Properties")
	return mentionsKarpenter(written) || (namesPool().MatchString(r.ID) && !strings.Contains(written, "apiVersion"))
}

// readManifest hands the NodePools and classes that a resource applies to their own reader.
func (rd *reader) readManifest(applied *resource) {
	body := applied.Properties.Get("Manifest")
	if !body.HasContent() || body.IsUnknown() || body.Text == "" {
		rd.skip(applied.At, "udgen cannot work out the manifest of this resource",
			"give the parameters with --var, or pipe the manifest into udgen validate -")
		return
	}

	rd.accept(applied)
	file := manifest.ParseTraced(text.Assemble(body.Piece()))
	file.Environment.KubernetesVersion = rd.onlyVersion()
	file.Environment.Scope = file.Name
	if applied.stack.call != nil {
		file.Environment.Scope = rd.scope + applied.stack.Path
	}
	if rd.run.IsExcluded(file.Name) {
		return
	}
	rd.run.AddFindings(file.Findings)

	rd.run.Report(func(r *finding.Report) {
		for _, root := range file.Documents {
			if d := (&manifest.Document{File: file, Root: root}); strings.HasPrefix(d.APIVersion(), "karpenter.") {
				rd.run.Read(r, d)
			}
		}
	})
}

// onlyVersion is "" unless there is one cluster, whose version is known.
func (rd *reader) onlyVersion() string {
	clusters := rd.clusters()
	if len(clusters) != 1 || text.HasHole(clusters[0].ClusterVersion().String()) {
		return ""
	}
	return clusters[0].ClusterVersion().String()
}
