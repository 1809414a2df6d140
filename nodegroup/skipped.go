package nodegroup

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/internal/text"
)

var kustomizeMarks = []manifest.Mark{
	{Text: "patches", Weak: true, Files: "kustomization."},
	{Text: "Node", After: "kind", Weak: true}, // a Flux Kustomization with a patch for one of Karpenter's kinds
}

func isKustomization(o *object) bool {
	return o.kind() == "Kustomization" ||
		(o.kind() == "Component" || o.kind() == "") && text.HasPrefixFold(filepath.Base(o.file.Name), "kustomization.")
}

// skipTemplates returns the files that can be read as they stand, and warns of the others.
func (l *loader) skipTemplates(all []*manifest.File) []*manifest.File {
	patchedBy := map[string]*manifest.File{}
	for _, file := range all {
		for _, root := range file.Documents {
			if isKustomization(&object{file, root}) {
				l.readKustomization(file, root, patchedBy)
			}
		}
	}
	return slices.DeleteFunc(all, func(file *manifest.File) bool {
		switch kustomization := patchedBy[filepath.Clean(file.Name)]; {
		case file.Template != "":
			l.skip(file, file.Whole(), "this holds one of udgen's kinds inside a "+kindOfTemplate(file), expansion(file))
		case kustomization != nil && !file.Named:
			l.skip(file, file.Whole(), "this is a Kustomize patch, and not a whole manifest", kustomizeBuild(kustomization))
		default:
			return len(file.Documents) > 0 && len(file.Findings) == 0 &&
				lo.EveryBy(file.Documents, func(root *tree.Node) bool { return isKustomization(&object{file, root}) })
		}
		return true
	})
}

// readKustomization notes the files that are its patches, and warns if it patches one of Karpenter's kinds by itself.
func (l *loader) readKustomization(file *manifest.File, root *tree.Node, patchedBy map[string]*manifest.File) {
	body := cmp.Or(root.Get("spec"), root)
	var patches []*tree.Node
	for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements"} {
		patches = append(patches, body.Get(key).Items()...)
	}
	for _, patch := range patches {
		if path := cmp.Or(patch.Get("path"), patch); path.IsScalar() {
			patchedBy[filepath.Join(filepath.Dir(file.Name), path.Text)] = file
		}
	}
	if patch, found := lo.Find(patches, func(patch *tree.Node) bool {
		return strings.Contains(patch.Inline(), karpenter.PoolKind) || strings.Contains(patch.Inline(), karpenter.ClassKind)
	}); found {
		hint := lo.Ternary(body == root, kustomizeBuild(file),
			"flux build kustomization "+root.Get("metadata", "name").String()+" --path PATH"+intoUdgen)
		l.skip(file, file.At(patch), "this patches one of Karpenter's kinds", hint)
	}
}

func (l *loader) skip(file *manifest.File, at diag.Place, why, command string) {
	var r diag.Report
	r.Warnf(at, diag.FileSkipped, "%s, so udgen has not checked what comes of it", why).Hint("%s", command)
	l.findings = append(l.findings, file.Report(&r)...)
	if !slices.Contains(l.skipped, file) {
		l.skipped = append(l.skipped, file)
	}
}

const intoUdgen = " | udgen validate -"

func kustomizeBuild(kustomization *manifest.File) string {
	return "kustomize build " + word(filepath.Dir(kustomization.Name)) + intoUdgen
}

// word quotes a path for the shell, if it needs that.
func word(path string) string {
	return lo.Ternary(text.IsMadeOf(path, "/._-"), path, shell.Quote(path))
}

func kindOfTemplate(file *manifest.File) string {
	return lo.Ternary(file.Template == manifest.Other, "template", string(file.Template)+" template")
}

// expansion is the command that checks a skipped file.
func expansion(file *manifest.File) string {
	switch file.Template {
	case manifest.Helm:
		return "helm template " + word(chartOf(file.Name)) + intoUdgen
	case manifest.Terraform:
		return "terraform plan -out=plan && terraform show -json plan" + intoUdgen
	default:
		return "expand it with its own tool, and pipe the result into udgen validate -"
	}
}

// chartOf is the folder above the nearest one that is called templates, or else the template's own.
func chartOf(template string) string {
	own := filepath.Dir(template)
	for folder := own; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == "templates" {
			return filepath.Dir(folder)
		}
	}
	return own
}

// likelyHolder is the skipped template in which a class probably stands, or nil.
func likelyHolder(skipped []*manifest.File, name string) *manifest.File {
	holders := lo.Filter(skipped, func(file *manifest.File, _ int) bool {
		return file.Template != "" && file.Mentions("karpenter.k8s.aws/v1")
	})
	return lo.FindOrElse(holders, lo.FirstOrEmpty(holders), func(file *manifest.File) bool { return file.Mentions("name: " + name) })
}
