package userdata

import (
	"fmt"
	"strings"

	"github.com/udgen/udgen/internal/cloudinit"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/mime"
	"github.com/udgen/udgen/internal/shell"
	"github.com/udgen/udgen/internal/text"
)

const (
	postDirectory = "/var/lib/udgen/post-bootstrap"
	postUnit      = "udgen-post-bootstrap.service"
	// keepRequirements makes systemctl start leave the units that postUnit requires alone.
	keepRequirements = "--job-mode=ignore-requirements "
)

// postScripts reads the postBootstrap scripts of a family that runs cloud-init.
func (j *job) postScripts() []string {
	var scripts []string
	for _, d := range j.documents("postBootstrap", j.PostBootstrap) {
		body, skipped := text.SkipBlank(d.text)
		if found := formatOf(body); (found != formatUnmarked && cloudinit.Sniff(body) != cloudinit.Script) || cloudinit.LooksLikeConfig(body) {
			j.Errorf(d.at, diag.FormatWrong, "postBootstrap takes scripts only").Hint("move this document to userData")
			continue
		}
		script := &mime.Part{Type: cloudinit.Script, Body: body, BodyAt: d.at.At(skipped+1, 0)}
		j.addShebang(script)
		scriptCheck{family: j.Family, generated: true, after: true}.script(&j.Report, script.BodyAt, script.Body)
		scripts = append(scripts, script.Body)
	}
	return scripts
}

func postPath(index int) string { return fmt.Sprintf("%s/%02d", postDirectory, index+1) }

func installPostScripts(scripts []string) string {
	lines := "mkdir -p " + postDirectory + "\n"
	for i, script := range scripts {
		lines += shell.WriteFile(postPath(i), script) + "chmod 700 " + postPath(i) + "\n"
	}
	return lines
}

// postLines follow the call of bootstrap.sh, in a script that stops if that fails.
func postLines(scripts []string) string {
	if len(scripts) == 0 {
		return ""
	}
	lines := "\n" + installPostScripts(scripts)
	for i := range scripts {
		lines += postPath(i) + "\n"
	}
	return lines
}

// postUnitScript hands the scripts to systemd. nodeadm starts kubelet only after
// cloud-init has ended, so the unit is queued and not waited for. It is not
// enabled, and so runs once.
//
// nodeadm's units do not remain active, so without the job mode systemd would run
// nodeadm-config again, which rewrites the files that the user's scripts edited.
func postUnitScript(scripts []string) string {
	var unit strings.Builder
	unit.WriteString("[Unit]\nDescription=Scripts that run once after the EKS bootstrap\n" +
		"Requires=nodeadm-run.service\nAfter=nodeadm-run.service\n\n[Service]\nType=oneshot\nRemainAfterExit=yes\n")
	for i := range scripts {
		unit.WriteString("ExecStart=" + postPath(i) + "\n")
	}
	return "#!/bin/bash -e\n" + installPostScripts(scripts) + shell.WriteFile("/etc/systemd/system/"+postUnit, unit.String()) +
		"systemctl daemon-reload\nsystemctl start --no-block " + keepRequirements + postUnit + "\n"
}
