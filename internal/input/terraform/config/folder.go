// Package config reads folders of Terraform or OpenTofu source, with no init, plan or credentials. It works out only
// the values that the resources in question need.
package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/terraform/lang"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/text"
)

var extensions = []string{".tf", ".tofu", ".tf.json", ".tofu.json"}

// IsSource reports whether a file's name is that of Terraform or OpenTofu source.
func IsSource(name string) bool {
	return slices.ContainsFunc(extensions, func(extension string) bool { return strings.HasSuffix(name, extension) })
}

// labelsOfBlocks has the types of block that udgen reads.
var labelsOfBlocks = map[string]int{"resource": 2, "data": 2, "module": 1, "variable": 1, "output": 1, "locals": 0}

// folder is the source of one module.
type folder struct {
	path string
	// identity is the same for all the paths that lead to it.
	identity string
	// blocks are by the name that refers to them: var.a, module.b, data.c.d, aws_vpc.e, and output.f.
	blocks map[string]*hclsyntax.Block
	// names has those names in the order of the files.
	names  []string
	locals hclsyntax.Attributes
	broken []BrokenFile
	// mentions are the blocks that Options.Mention picks.
	mentions []*hclsyntax.Block
	// callees are by the source that names them.
	callees map[string]callee
}

// BrokenFile is one that could not be read. What it declares is unknown.
type BrokenFile struct {
	*lang.SyntaxError
	Content string
}

type parsedFile struct {
	text   *text.Traced
	body   *hclsyntax.Body
	broken *BrokenFile
}

// folderAt parses a folder once. One that is missing is empty.
func (rd *Reader) folderAt(path string) *folder {
	identity := rd.Repository.RealPath(path)
	if f := rd.folders[identity]; f != nil {
		return f
	}

	f := &folder{
		path:     path,
		identity: identity,
		blocks:   map[string]*hclsyntax.Block{},
		locals:   hclsyntax.Attributes{},
		callees:  map[string]callee{},
	}
	rd.folders[identity] = f

	for _, file := range parallel.Map(rd.sourcesIn(path), func(name string) parsedFile { return rd.parse(name, labelsOfBlocks) }) {
		if file.broken != nil {
			f.broken = append(f.broken, *file.broken)
			continue
		}

		rd.evaluator.Add(file.text)
		for _, block := range file.body.Blocks {
			f.add(block)

			if block.Type == "variable" && isSensitive(block) && rd.hasDefault(block) {
				file.text.HoldsSecrets = true
			}
			if rd.Mention != nil && rd.Mention(rd.evaluator.Written(block.Range())) {
				f.mentions = append(f.mentions, block)
			}
		}
	}
	return f
}

// hasDefault is false for one that is empty.
func (rd *Reader) hasDefault(variable *hclsyntax.Block) bool {
	fallback := variable.Body.Attributes["default"]
	return fallback != nil && !slices.Contains([]string{"null", `""`, "{}", "[]"}, rd.evaluator.Written(fallback.Expr.Range()))
}

// sourcesIn lists a folder's files, with the overrides last. As in OpenTofu, a .tofu file hides the .tf file of its name.
func (rd *Reader) sourcesIn(path string) []string {
	names, _ := rd.Repository.Names(path)

	var primary, overrides []string
	for _, name := range names {
		stem, isJSON := strings.CutSuffix(name, ".json")
		stem, isTerraforms := strings.CutSuffix(stem, ".tf")

		twin := stem + ".tofu"
		if isJSON {
			twin += ".json"
		}

		switch stem = strings.TrimSuffix(stem, ".tofu"); {
		case !IsSource(name) || (isTerraforms && slices.Contains(names, twin)):
		case stem == "override" || strings.HasSuffix(stem, "_override"):
			overrides = append(overrides, rd.Repository.Resolve(path, name))
		default:
			primary = append(primary, rd.Repository.Resolve(path, name))
		}
	}
	return append(primary, overrides...)
}

func (rd *Reader) parse(name string, labels map[string]int) parsedFile {
	content, err := rd.readFile(name)
	file := parsedFile{text: text.File(name, text.Decode(content))}
	if err != nil {
		whole := finding.Place{Source: &finding.Source{Name: name, Traced: file.text}}
		file.broken = &BrokenFile{SyntaxError: &lang.SyntaxError{At: whole, Code: finding.FileUnreadable, Message: err.Error()}}
		return file
	}

	body, syntaxError := lang.Parse(file.text, labels)
	if syntaxError != nil {
		file.broken = &BrokenFile{SyntaxError: syntaxError, Content: file.text.String()}
	}
	file.body = body
	return file
}

func (f *folder) add(block *hclsyntax.Block) {
	labels, isWanted := labelsOfBlocks[block.Type]
	if !isWanted || len(block.Labels) != labels {
		return
	}

	name := strings.Join(block.Labels, ".")
	switch block.Type {
	case "locals":
		maps.Copy(f.locals, block.Body.Attributes)
		return
	case "variable":
		name = "var." + name
	case "module", "data", "output":
		name = block.Type + "." + name
	}

	if earlier := f.blocks[name]; earlier != nil {
		override(earlier.Body, block.Body)
	} else {
		f.blocks[name] = block
		f.names = append(f.names, name)
	}
}

// override replaces each argument, and all the nested blocks of each type.
func override(body, with *hclsyntax.Body) {
	maps.Copy(body.Attributes, with.Attributes)

	isReplaced := func(old *hclsyntax.Block) bool {
		return slices.ContainsFunc(with.Blocks, func(b *hclsyntax.Block) bool { return typeOf(b) == typeOf(old) })
	}
	body.Blocks = append(slices.DeleteFunc(body.Blocks, isReplaced), with.Blocks...)
}

// typeOf is that of a nested block, or of those that a dynamic block makes.
func typeOf(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	return block.Type
}
