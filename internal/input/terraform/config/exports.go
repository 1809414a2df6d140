package config

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/input/terraform/lang"
	"github.com/udgen/udgen/internal/input/terraform/multipart"
	"github.com/udgen/udgen/internal/text"
)

// exportsOfTypes names the attributes of a resource or data source that udgen can say something of. All others are unknown.
var exportsOfTypes = map[string][]string{
	"aws_eks_cluster":           {"name", "id", "version", "arn", "endpoint", "certificate_authority", "kubernetes_network_config"},
	"aws_launch_template":       {"name", "id", "arn", "latest_version", "default_version"},
	"aws_launch_configuration":  {"name", "id", "arn"},
	"cloudinit_config":          {"rendered"},
	"template_cloudinit_config": {"rendered"},
	"template_file":             {"rendered"},
	"time_sleep":                {"triggers"},
	"kubernetes_manifest":       {"manifest"},
	"local_file":                {"content", "filename"},
	"kubectl_file_documents":    {"documents", "manifests"},
	"kubectl_path_documents":    {"documents", "manifests"},
	"kubectl_filename_list":     {"matches"},
}

func (one *instance) exportedNames() []string {
	if one.block.Type == "module" {
		return nil
	}
	return exportsOfTypes[one.block.Labels[0]]
}

// unknown is an attribute that only the apply gives, or with "" all of them.
func (one *instance) unknown(name string) cty.Value {
	definition := ""
	if one.block.Type == "data" {
		definition = one.query()
	}
	return lang.Unknown(strings.TrimSuffix(one.address+"."+name, "."), definition)
}

// query is a digest of a data source's arguments, with which its result changes.
func (one *instance) query() string {
	digest, _ := lang.Text(one.once(lazy{name: one.name + " query", isWhole: true}, one.block.TypeRange, func() cty.Value {
		return cty.StringVal(one.exportBody(one.block, one.bindings).Digest())
	}))
	return digest
}

func (one *instance) exported(name string) cty.Value {
	if !slices.Contains(one.exportedNames(), name) {
		return one.unknown(name)
	}

	return one.once(lazy{name: one.name + " " + name}, one.block.TypeRange, func() cty.Value {
		if value, isKnown := one.compute(name); isKnown && !value.IsNull() {
			return value
		}
		return one.unknown(name)
	})
}

func (one *instance) compute(name string) (value cty.Value, isKnown bool) {
	switch kind := one.block.Labels[0]; {
	case kind == "aws_eks_cluster" && name == "id":
		return one.argument("name")
	case slices.Contains([]string{"name", "version", "filename", "triggers", "manifest"}, name):
		return one.argument(name)
	case kind == "local_file":
		return one.contentOfFile()
	case kind == "template_file":
		return one.renderedTemplate()
	case name == "rendered":
		return one.renderedArchive()
	case name == "matches":
		paths, isKnown := one.matchingPaths()
		return cty.TupleVal(lo.Map(paths, func(p string, _ int) cty.Value { return cty.StringVal(p) })), isKnown
	case name == "documents" || name == "manifests":
		return one.documents(name == "manifests")
	default:
		return cty.NilVal, false
	}
}

// knownText is an argument with no hole.
func (one *instance) knownText(name string) (s string, isKnown bool) {
	value, _ := one.argument(name)
	s, isKnown = lang.Text(value)
	return s, isKnown && !text.HasHole(s)
}

func (one *instance) contentOfFile() (value cty.Value, isKnown bool) {
	if one.block.Type == "resource" {
		return one.argument("content")
	}

	name, _ := one.knownText("filename")
	file, err := one.evaluator.Files.Read(name)
	if err != nil {
		return cty.NilVal, false
	}
	return one.evaluator.String(file), true
}

func (one *instance) renderedTemplate() (value cty.Value, isKnown bool) {
	template, _ := one.argument("template")
	variables, _ := one.argument("vars")
	if traced := one.evaluator.Traced(template); traced != nil {
		return one.evaluator.Render(traced, variables)
	}
	return cty.NilVal, false
}

func (one *instance) renderedArchive() (value cty.Value, isKnown bool) {
	body := one.exportBody(one.block, one.bindings)
	gzips, encodes := body.Get("gzip"), body.Get("base64_encode")
	if gzips.IsUnknown() || encodes.IsUnknown() {
		return cty.NilVal, false
	}

	archive := multipart.Archive(body.At, body.Get("boundary").String(), body.Get("part").Blocks())
	if encodes.String() == "false" {
		return one.evaluator.String(archive), true
	}
	return one.evaluator.Base64(archive, gzips.String() != "false"), true
}

func (one *instance) matchingPaths() (paths []string, isKnown bool) {
	pattern, isKnown := one.knownText("pattern")
	paths, err := one.evaluator.Files.Match(".", pattern)
	return paths, isKnown && err == nil
}

// documents gives a list, or else a map. The provider's keys are paths in the Kubernetes API, which only name instances.
func (one *instance) documents(asMap bool) (value cty.Value, isKnown bool) {
	streams, isKnown := one.streams()

	var list []cty.Value
	byKey := map[string]cty.Value{}
	for _, stream := range streams {
		for _, document := range lang.SplitDocuments(stream) {
			list = append(list, one.evaluator.String(document))
			byKey[strconv.Itoa(len(list))] = list[len(list)-1]
		}
	}

	if asMap {
		return cty.ObjectVal(byKey), isKnown
	}
	return cty.TupleVal(list), isKnown
}

func (one *instance) streams() (all []*text.Traced, isKnown bool) {
	if content, isGiven := one.argument("content"); isGiven {
		traced := one.evaluator.Traced(content)
		return lo.Compact([]*text.Traced{traced}), traced != nil
	}

	paths, isKnown := one.matchingPaths()
	for _, name := range paths {
		file, err := one.evaluator.Files.Read(path.Clean(name))
		if isPlain, _ := one.knownText("disable_template"); err == nil && isPlain != "true" {
			rendered, _ := one.evaluator.Render(file, one.templateVariables())
			file = one.evaluator.Traced(rendered)
		}

		if file == nil {
			return nil, false
		}
		all = append(all, file)
	}
	return all, isKnown
}

func (one *instance) templateVariables() cty.Value {
	plain, _ := one.argument("vars")
	secret, _ := one.argument("sensitive_vars")

	all := map[string]cty.Value{}
	for _, variables := range []cty.Value{plain, one.hide(secret, "sensitive_vars", one.block.TypeRange)} {
		for key, value := range lang.Elements(variables) {
			name, _ := lang.Text(key)
			all[name] = value
		}
	}
	return cty.ObjectVal(all)
}
