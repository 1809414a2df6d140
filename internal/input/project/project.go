// Package project reads .udgen.yaml, which holds what a repository's files cannot tell.
package project

import (
	_ "embed"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/decode"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// FileName is the name under which the file is looked for.
const FileName = ".udgen.yaml"

// Schema is the file's JSON Schema, for editors.
//
//go:embed schema.json
var Schema string

// document is the file as it is written.
type document struct {
	settings
	Exclude []string `json:"exclude"`
	Ignore  []string `json:"ignore"`
	Inputs  []input  `json:"inputs"`
}

// settings hold for all inputs, unless one has its own.
type settings struct {
	KubernetesVersion string            `json:"kubernetesVersion"`
	KarpenterVersion  string            `json:"karpenterVersion"`
	Vars              map[string]string `json:"vars"`
}

type input struct {
	settings
	Name      string   `json:"name"`
	Helm      string   `json:"helm"`
	Kustomize string   `json:"kustomize"`
	Terraform string   `json:"terraform"`
	Values    []string `json:"values"`
	VarFiles  []string `json:"varFiles"`
}

// Config is the file's content, with paths that hold from the working directory.
type Config struct {
	KubernetesVersion string
	KarpenterVersion  string
	Exclude, Ignore   []string
	Variables         map[string]string
	Deployments       []load.Deployment
}

// Find looks from a path upward, as far as the repository's root. It returns "" if there is no such file.
func Find(repository files.Repository, path string) string {
	if !repository.IsDirectory(path) {
		path = filepath.Dir(path)
	}

	for _, folder := range repository.Upward(path) {
		if name := repository.Resolve(folder, FileName); repository.IsFile(name) && repository.Holds(name) {
			return name
		}
	}
	return ""
}

// Read parses a file and checks it. After an error the result must not be used.
func Read(repository files.Repository, name string) (Config, userdata.Findings) {
	var r finding.Report
	content, err := repository.Read(name, tree.MaxFile)
	file := manifest.ParseSettings(text.File(name, text.Decode(content)))

	// Unlike the tools' files, this one may repeat no key.
	_, isValid := tree.ParseYAML(&r, file.Start(), file.Text().String(), tree.Dialect{})

	switch {
	case err != nil:
		r.Errorf(file.Whole(), finding.FileUnreadable, "cannot read this: %v", err).Hint("check the path and its permissions")
	case !isValid:
		return Config{}, present.Findings(&r)
	case len(file.Documents) > 1:
		r.Errorf(file.At(file.Documents[1]), finding.Syntax, "this file takes one document").Hint("remove the line with ---")
	}

	decoder := decode.Decoder{File: file.File}
	written := decode.Into[document](&decoder, "", file.Root)
	decoder.Report(&r)
	if r.Failed() {
		return Config{}, present.Findings(&r)
	}

	rd := reader{Report: &r, repository: repository, file: file, folder: filepath.Dir(name)}
	config := rd.read(written)
	return config, present.Findings(&r)
}

type reader struct {
	*finding.Report
	repository files.Repository
	file       manifest.Settings
	folder     string
}

// at is the place of the value at a path, or of what is nearest to it.
func (rd reader) at(path ...string) finding.Place { return rd.file.At(rd.file.Root.Closest(path)) }

func (rd reader) read(written document) Config {
	rd.checkSettings(written.settings)
	config := Config{KubernetesVersion: written.KubernetesVersion, KarpenterVersion: written.KarpenterVersion, Variables: written.Vars}

	for i, pattern := range written.Exclude {
		if err := files.CheckPattern(pattern); err != nil {
			rd.Errorf(rd.at("exclude", strconv.Itoa(i)), finding.ValueInvalid, "%q is no glob: %v", pattern, err).Hint("close each [")
		}
		config.Exclude = append(config.Exclude, files.PatternIn(rd.folder, pattern))
	}

	for i, code := range written.Ignore {
		if known := finding.Codes(); slices.Contains(known, code) {
			config.Ignore = append(config.Ignore, code)
		} else {
			rd.Warnf(rd.at("ignore", strconv.Itoa(i)), finding.CodeUnknown, "there is no code %q", finding.Short(code)).
				Hint("%s", finding.Suggest(code, known, "udgen explain lists the codes"))
		}
	}

	for i, one := range written.Inputs {
		path := []string{"inputs", strconv.Itoa(i)}
		d := rd.readInput(one, path)

		isRepeat := func(earlier load.Deployment) bool { return earlier.Name == d.Name && earlier.Folder() == d.Folder() }
		if slices.ContainsFunc(config.Deployments, isRepeat) {
			rd.Errorf(rd.at(path...), finding.Ambiguous, "two inputs of one folder are called %q", d.Name).Hint("rename one")
		}
		config.Deployments = append(config.Deployments, d)
	}
	return config
}

func (rd reader) readInput(one input, path []string) load.Deployment {
	at := func(steps ...string) finding.Place { return rd.at(slices.Concat(path, steps)...) }
	rd.checkSettings(one.settings, path...)

	switch {
	case one.Name == "":
		rd.Errorf(at(), finding.FieldMissing, "this input has no name").Hint("name it after its environment, such as prod")
	case len(lo.Compact([]string{one.Helm, one.Kustomize, one.Terraform})) != 1:
		rd.Errorf(at(), finding.ValueInvalid, "an input needs exactly one of helm, kustomize and terraform").
			Hint("give that one its folder")
	case len(one.Values) > 0 && one.Helm == "":
		rd.Errorf(at("values"), finding.ValueInvalid, "only a chart takes values").
			Hint("use varFiles for terraform, and vars for kustomize")
	case len(one.VarFiles) > 0 && one.Terraform == "":
		rd.Errorf(at("varFiles"), finding.ValueInvalid, "only terraform takes varFiles").Hint("use values for helm, and vars for kustomize")
	}

	d := load.Deployment{Name: one.Name, Variables: one.Vars}
	d.KubernetesVersion = one.KubernetesVersion
	d.KarpenterVersion = one.KarpenterVersion
	d.Helm = rd.folderWith(one.Helm, at("helm"), "Chart.yaml")
	d.Kustomize = rd.folderWith(one.Kustomize, at("kustomize"), "*.y*ml", "*/*.y*ml", "Kustomization")
	d.Terraform = rd.folderWith(one.Terraform, at("terraform"), "*.tf", "*.tofu", "*.tf.json", "*.tofu.json")

	for i, name := range one.Values {
		d.Values = append(d.Values, rd.resolve(name, at("values", strconv.Itoa(i))))
	}
	for i, name := range one.VarFiles {
		d.VarFiles = append(d.VarFiles, rd.varFile(name, d.Terraform, at("varFiles", strconv.Itoa(i))))
	}
	return d
}

// resolve reports a path that is missing, or leads out of the repository, and returns "" for it.
func (rd reader) resolve(name string, at finding.Place) string {
	path := rd.repository.Resolve(rd.folder, name)

	switch {
	case !rd.repository.Holds(path):
		rd.Errorf(at, finding.FileOutsideRoot, "%s is outside the repository", name).Hint("allow its folder with --files-root")
	case !rd.repository.Exists(path):
		rd.Errorf(at, finding.FileUnreadable, "%s does not exist", path).Hint("give the path from the folder of %s", rd.file.Name)
	default:
		return path
	}
	return ""
}

// varFile also looks in the root module, as terraform -var-file does.
func (rd reader) varFile(name, root string, at finding.Place) string {
	inRoot := rd.repository.Resolve(root, name)
	if !rd.repository.Exists(rd.repository.Resolve(rd.folder, name)) && rd.repository.Holds(inRoot) && rd.repository.IsFile(inRoot) {
		return inRoot
	}
	return rd.resolve(name, at)
}

// folderWith resolves a folder that must have a file which matches one of some globs.
func (rd reader) folderWith(name string, at finding.Place, globs ...string) string {
	if name == "" {
		return ""
	}

	folder := rd.resolve(name, at)
	hasFile := func(glob string) bool {
		matches, _ := rd.repository.Match(folder, glob)
		return len(matches) > 0
	}
	if folder != "" && !slices.ContainsFunc(globs, hasFile) {
		rd.Errorf(at, finding.FileUnreadable, "%s is no folder with a %s", folder, globs[0]).Hint("correct the path")
	}
	return folder
}

func (rd reader) checkSettings(s settings, path ...string) {
	at := func(steps ...string) finding.Place { return rd.at(slices.Concat(path, steps)...) }

	for _, v := range []struct{ key, version, example string }{
		{key: "kubernetesVersion", version: s.KubernetesVersion, example: "1.34"},
		{key: "karpenterVersion", version: s.KarpenterVersion, example: karpenterversion.NewestWithCRDs.String()},
	} {
		if v.version != "" && !version().MatchString(v.version) {
			rd.Errorf(at(v.key), finding.ValueInvalid, "%q is no version", finding.Short(v.version)).Hint("write it as %q", v.example)
		}
	}

	for _, name := range slices.Sorted(maps.Keys(s.Vars)) {
		if !text.IsMadeOf(name, "_-") {
			rd.Errorf(at("vars", name), finding.ValueInvalid, "%q is no name for a variable", finding.Short(name)).
				Hint("use letters, digits, _ and -")
		}
	}
}

var version = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v?(1\.\d+)(\.\d+)?$`) })
