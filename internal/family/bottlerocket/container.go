package bottlerocket

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/archive"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	settings "github.com/udgen/udgen/internal/format/bottlerocket"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/packing"
)

// containerScript is a script of the user's, with its position in userData.
type containerScript struct {
	content  string
	index    int
	required bool
}

const scriptPrefix = "/tmp/udgen-"

func (e *encoder) readScript(r *diag.Report, d family.Document, release settings.Release) {
	content, at, isScript := archive.Executable(r, d)
	switch {
	case !isScript:
		r.Errorf(d.At, diag.FormatWrong, "a bootstrap container runs a script, and this is none").Hint("remove bootstrapContainer")
	case !release.HasDefaultContainer():
		r.Errorf(d.At, diag.FamilyUnsupported, "Bottlerocket 1.%d does not support bootstrapContainer, as it has no default image for it",
			release).
			Hint("pin a later release")
	case shell.IsShell(content):
		shell.Parse(r, at, content)
	}
	e.scripts = append(e.scripts, containerScript{content, d.Index, d.Required})
}

// containerOf joins the scripts, as Bottlerocket starts its containers in no order. The mode
// once runs a container again at each boot until it has succeeded.
func containerOf(scripts []containerScript) *tree.Node {
	joined := "#!/bin/bash\n"
	for _, script := range scripts {
		index := strconv.Itoa(script.index)
		name, onFailure := scriptPrefix+index, "echo 'udgen: userData["+index+"] failed' >&2"
		if script.required {
			onFailure = "{ echo '" + family.RequiredFailed(index) + "' >&2; exit 1; }"
		}
		joined += shell.Install(name, script.content) + name + " || " + onFailure + "\n"
	}
	container := tree.NewMap()
	container.Set("mode", tree.NewString("once"))
	container.Set("essential", tree.NewBool(slices.ContainsFunc(scripts, func(script containerScript) bool { return script.required })))
	container.Set("user-data", tree.NewString(base64.StdEncoding.EncodeToString([]byte(joined))))
	return container
}

// takeScripts is the reverse of containerOf. It takes only a container that udgen would write.
func takeScripts(root *tree.Node) []family.Script {
	container := root.Get("settings", "bootstrap-containers", ownName)
	if container == nil {
		return nil
	}
	joined, _ := packing.FromBase64(container.Get("user-data").String())
	var scripts []containerScript
	for _, file := range shell.Parse(new(diag.Report), diag.Place{}, joined).WrittenFiles() {
		index, _ := strconv.Atoi(strings.TrimPrefix(file.Path, scriptPrefix))
		scripts = append(scripts, containerScript{file.Content, index, strings.Contains(joined, "\n"+file.Path+" || {")})
	}
	if len(scripts) == 0 || containerOf(scripts).Inline() != container.Inline() {
		return nil
	}
	root.Delete("settings", "bootstrap-containers", ownName)
	return lo.Map(scripts, func(script containerScript, _ int) family.Script {
		return family.Script{
			Name: diag.Item("userData", script.index).String(), Type: cloudinit.Script, Content: script.content,
			Stage: family.BeforeBootstrap,
			Line:  int(container.Get("user-data").Line), Required: script.required, InContainer: true,
		}
	})
}
