package bottlerocket

import (
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/codec/archive"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	settings "github.com/udgen/udgen/internal/format/brsettings"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
)

// containerScript is a script of the user's, with its position in userData.
type containerScript struct {
	content  string
	index    int
	required bool
}

// scriptPrefix and its index make the path of a script inside the container.
const scriptPrefix = "/tmp/udgen-"

var containerPath = []string{"settings", "bootstrap-containers", ownName}

func (e *encoder) readScript(r *finding.Report, d family.Document, release settings.Release) {
	content, at, isScript := archive.Executable(r, d)
	switch {
	case !isScript:
		r.Errorf(d.At, finding.FormatWrong, "a bootstrap container runs a script, and this is not a script").
			Hint("remove bootstrapContainer")
	case !release.HasDefaultContainer():
		r.Errorf(d.At, finding.FamilyUnsupported,
			"Bottlerocket 1.%d does not support bootstrapContainer, as it has no default image for it", release).
			Hint("pin a later release")
	case shell.IsShell(content):
		shell.Parse(r, at, content)
	}

	e.scripts = append(e.scripts, containerScript{content: content, index: d.Index, required: d.Required})
}

// containerOf joins the scripts, as Bottlerocket starts its containers in no order. The mode
// once runs a container again at each boot until it has succeeded.
func containerOf(scripts []containerScript) *tree.Node {
	joined := "#!/bin/bash\n"
	isEssential := false
	for _, script := range scripts {
		joined += script.installAndRun()
		isEssential = isEssential || script.required
	}

	container := tree.NewMap()
	container.Set("mode", tree.NewString("once"))
	container.Set("essential", tree.NewBool(isEssential))
	container.Set("user-data", tree.NewString(base64.StdEncoding.EncodeToString([]byte(joined))))
	return container
}

func (s containerScript) installAndRun() string {
	index := strconv.Itoa(s.index)
	onFailure := "echo 'udgen: userData[" + index + "] failed' >&2"
	if s.required {
		onFailure = "{ echo '" + family.RequiredFailed(index) + "' >&2; exit 1; }"
	}

	path := scriptPrefix + index
	return shell.Install(path, s.content) + path + " || " + onFailure + "\n"
}

// takeScripts is the reverse of containerOf. It takes only a container that udgen would write.
func takeScripts(root *tree.Node) []family.Script {
	container := root.Get(containerPath...)
	if container == nil {
		return nil
	}

	userData := container.Get("user-data")
	scripts := splitScripts(userData.String())
	if len(scripts) == 0 || containerOf(scripts).Inline() != container.Inline() {
		return nil
	}

	root.Delete(containerPath...)
	return lo.Map(scripts, func(script containerScript, _ int) family.Script {
		return family.Script{
			Name:        finding.Item("userData", script.index).String(),
			Type:        cloudinit.Script,
			Content:     script.content,
			Stage:       family.BeforeBootstrap,
			Line:        int(userData.Line),
			Required:    script.required,
			InContainer: true,
		}
	})
}

// splitScripts finds the scripts that a container's user data installs.
func splitScripts(encoded string) []containerScript {
	joined, _ := packing.FromBase64(encoded)

	var scripts []containerScript
	for _, file := range shell.Parse(new(finding.Report), finding.Place{}, joined).WrittenFiles() {
		index, _ := strconv.Atoi(strings.TrimPrefix(file.Path, scriptPrefix))
		stopsOnFailure := strings.Contains(joined, "\n"+file.Path+" || {")
		scripts = append(scripts, containerScript{content: file.Content, index: index, required: stopsOnFailure})
	}
	return scripts
}
