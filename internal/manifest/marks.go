package manifest

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/text"
)

// Mark is a piece of text that shows that a file may hold a kind that is wanted.
type Mark struct {
	Text string
	// After, if it is set, must stand shortly before Text.
	After string
	// Weak marks are in other files too, so a file with no other is passed over if it does not parse.
	Weak bool
	// Files, if it is set, is how the file's name must start.
	Files string
}

type strength uint8

const (
	unmarked strength = iota
	weaklyMarked
	marked
)

func scan(system files.System, name string, marks []Mark) (found strength, err error) {
	isWide, base := false, filepath.Base(name)
	err = system.Scan(name, func(piece []byte) bool {
		// Marks are ASCII, which UTF-16 only pads with zeros.
		isWide = isWide || bytes.HasPrefix(piece, []byte("\xff\xfe")) || bytes.HasPrefix(piece, []byte("\xfe\xff"))
		if isWide {
			piece = bytes.ReplaceAll(piece, []byte{0}, nil)
		}
		for _, mark := range marks {
			if own := lo.Ternary(mark.Weak, weaklyMarked, marked); own > found && text.HasPrefixFold(base, mark.Files) && mark.isIn(piece) {
				found = own
			}
		}
		return found == marked
	})
	return found, err
}

func (m Mark) isIn(piece []byte) bool {
	const reach = 24
	for from := 0; ; from += len(m.Text) {
		offset := bytes.Index(piece[from:], []byte(m.Text))
		if offset < 0 {
			return false
		}
		from += offset
		if bytes.Contains(piece[max(from-reach, 0):from], []byte(m.After)) {
			return true
		}
	}
}

// Tool is a program that makes manifests of templates.
type Tool string

// The tools. Other stands for any that udgen knows only by a file's extension.
const (
	Helm      Tool = "Helm"
	Terraform Tool = "Terraform"
	Other     Tool = "template"
)

var toolsByExtension = map[string]Tool{
	".yaml": "", ".yml": "", ".json": "", ".tf": Terraform, ".tofu": Terraform, ".tftpl": Terraform, ".tpl": Terraform,
	".gotmpl": Helm, ".tmpl": Other, ".template": Other, ".j2": Other, ".jsonnet": Other, ".libsonnet": Other,
}

func mayHoldManifests(name string) bool {
	return lo.HasKey(toolsByExtension, strings.ToLower(filepath.Ext(name)))
}

// helmAction is narrow, as a script may hold a Go template of its own.
var helmAction = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{-?\s*(\$?\.(Values|Release|Chart|Files)\b|(include|toYaml|define|tpl|required) )|` +
		`(?m)^\s*\{\{-?\s*(if|range|with) `)
})

// templateTool is "" for a file that can be read as it stands.
func templateTool(name, content string) Tool {
	tool := toolsByExtension[strings.ToLower(filepath.Ext(name))]
	if strings.Contains(content, "{{") && !strings.HasSuffix(name, ".tf") && helmAction().MatchString(content) {
		return Helm
	}
	return tool
}
