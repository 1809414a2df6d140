package manifest

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/samber/lo"
)

// Tool is a program that makes manifests of templates.
type Tool string

// The tools. Other stands for any that udgen knows only by a file's extension.
const (
	Helm      Tool = "Helm"
	Terraform Tool = "Terraform"
	Jsonnet   Tool = "Jsonnet"
	Other     Tool = "template"
)

var toolsByExtension = map[string]Tool{
	".yaml": "", ".yml": "", ".json": "", ".tf": Terraform, ".tofu": Terraform, ".tftpl": Terraform, ".tpl": Terraform,
	".gotmpl": Helm, ".tmpl": Other, ".template": Other, ".j2": Other, ".jsonnet": Jsonnet, ".libsonnet": Jsonnet,
}

// MayHoldManifests goes by the extension.
func MayHoldManifests(name string) bool {
	return lo.HasKey(toolsByExtension, strings.ToLower(filepath.Ext(name)))
}

// helmAction is narrow, as a script may hold a Go template of its own.
var helmAction = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{-?\s*(\$?\.(Values|Release|Chart|Files)\b|(include|toYaml|define|tpl|required) )|` +
		`(?m)^\s*\{\{-?\s*(if|range|with) `)
})

// templateTool is "" for a file that can be read as it stands.
func templateTool(name, content string) Tool {
	mayBeHelm := strings.Contains(content, "{{") && !strings.HasSuffix(name, ".tf")
	if mayBeHelm && helmAction().MatchString(content) {
		return Helm
	}
	return toolsByExtension[strings.ToLower(filepath.Ext(name))]
}

// toolOfMarkers is for a file that a template's markers keep from parsing.
func toolOfMarkers(content string) Tool {
	switch {
	case strings.Contains(content, "{{"):
		return Helm
	case strings.Contains(content, "%{") || !HasVariable(content):
		return Terraform
	default: // it may as well be for envsubst or Flux
		return Other
	}
}
