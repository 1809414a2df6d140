package archive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/text"
)

const postDirectory = "/var/lib/udgen/post-bootstrap"

// PostScripts reads and checks the plan's postBootstrap scripts.
func PostScripts(r *finding.Report, plan family.Plan) []string {
	var scripts []string
	for i, d := range plan.PostBootstrap {
		script, at, isScript := Executable(r, d)
		if !isScript {
			r.Errorf(d.At, finding.FormatWrong, "postBootstrap takes scripts only").Hint("move this document to userData")
			continue
		}

		check := scriptCheck{family: plan.Family, generated: true, afterBootstrap: true}
		check.pending.laterScript = i < len(plan.PostBootstrap)-1
		check.checkScript(r, at, script)
		scripts = append(scripts, script)
	}
	return scripts
}

// checkInstalledPostScripts finds what a reboot loses of the postBootstrap scripts in rendered user data.
func (c scriptCheck) checkInstalledPostScripts(r *finding.Report, script *shell.Script) {
	if c.generated {
		return
	}

	installed := installedPostScripts(script)
	for i, file := range installed {
		if !isShell(file.Content) {
			continue
		}

		check := scriptCheck{family: c.family, afterBootstrap: true, text: c.text}
		check.pending.laterScript = i < len(installed)-1

		post := parseWritten(file)
		for _, call := range post.Calls(powerPrograms...) {
			check.checkPower(r, call, true)
		}
		check.checkEdits(r, post)
	}
}

// installedPostScripts is the reverse of InstallPostScripts.
func installedPostScripts(script *shell.Script) []shell.File {
	if !strings.Contains(script.Source, postDirectory) {
		return nil
	}
	return slices.DeleteFunc(script.WrittenFiles(), func(file shell.File) bool { return !strings.HasPrefix(file.Path, postDirectory+"/") })
}

// Executable returns a document as a script that starts with #!, unless it is another kind of document.
func Executable(r *finding.Report, d family.Document) (script string, at finding.Place, isScript bool) {
	body, skipped := text.SkipBlank(d.Text)
	isOtherKind := family.KindOf(body) != family.KindUnmarked && cloudinit.Sniff(body) != cloudinit.Script
	if isOtherKind || cloudinit.LooksLikeConfig(body) {
		return "", d.At, false
	}

	part := &mime.Part{Type: cloudinit.Script, Body: body, BodyAt: d.At.At(skipped+1, 0)}
	addShebang(r, part)
	return part.Body, part.BodyAt, true
}

// PostPath is where the node keeps a postBootstrap script.
func PostPath(index int) string { return fmt.Sprintf("%s/%02d", postDirectory, index+1) }

// InstallPostScripts returns the lines that write the scripts to their paths.
func InstallPostScripts(scripts []string) string {
	lines := "mkdir -p " + postDirectory + "\n"
	for i, script := range scripts {
		lines += shell.Install(PostPath(i), script)
	}
	return lines
}
