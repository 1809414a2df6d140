package load

import (
	"path/filepath"
	"strings"

	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// IntoUdgen ends a command that prints manifests.
const IntoUdgen = " | udgen validate -"

// ShellWord quotes a path for the shell, if it needs that.
func ShellWord(path string) string {
	if strings.HasPrefix(path, "-") { // which would be taken for a flag
		path = "./" + path
	}
	if text.IsMadeOf(path, "/._-") {
		return path
	}
	return shell.Quote(path)
}

// skipTemplates warns of the files that another tool must expand first.
func (run *Run) skipTemplates(files []*manifest.File) {
	for _, file := range files {
		if file.Template == "" || run.IsLeftOut(file) {
			continue
		}

		what := "template"
		command := "give its variables with --var, or expand it with its own tool and pipe the result into udgen validate -"
		switch file.Template {
		case manifest.Helm:
			what = "Helm template"
			command = "helm template " + ShellWord(chartOf(file.Name)) + IntoUdgen
		case manifest.Jsonnet:
			what = "Jsonnet program"
			command = "jsonnet " + ShellWord(file.Name) + IntoUdgen
		case manifest.Terraform:
			what = "Terraform template"
			command = "terraform plan -out=plan && terraform show -json plan" + IntoUdgen
		}

		run.Skip(Skip{File: file, Command: command}, file.Whole(), "this "+what+" defines a node group or a part of one")
		run.LeaveOut(file)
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
