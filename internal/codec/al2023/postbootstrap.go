package al2023

import (
	"strings"

	"github.com/udgen/udgen/internal/codec/archive"
	"github.com/udgen/udgen/internal/format/shell"
)

const (
	postUnit = "udgen-post-bootstrap.service"
	// keepRequirements makes systemctl start leave the units that postUnit requires alone.
	keepRequirements = "--job-mode=ignore-requirements "
)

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
		unit.WriteString("ExecStart=" + archive.PostPath(i) + "\n")
	}

	return "#!/bin/bash -e\n" +
		archive.InstallPostScripts(scripts) +
		shell.WriteFile("/etc/systemd/system/"+postUnit, unit.String()) +
		"systemctl daemon-reload\n" +
		"systemctl start --no-block " + keepRequirements + postUnit + "\n"
}
