package archive

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/text"
)

const (
	requiredFolder = "/var/lib/udgen/required"
	// GateScript fails unless every required script has succeeded. It runs before each start of kubelet, so also after a reboot.
	GateScript = requiredFolder + "/check"
	// GateFlag keeps kubelet from starting where cloud-init has not run at all, and so there is no
	// GateScript: kubelet exits if it cannot make this file, and only GateScript makes its folder.
	GateFlag = "--lock-file=" + requiredFolder + "/passed/kubelet.lock"
)

// HasRequired reports whether any of the parts is a required script.
func HasRequired(parts []*Part) bool {
	return slices.ContainsFunc(parts, func(p *Part) bool { return p.required != nil })
}

// markRequired takes the parts of one document.
func (rd reader) markRequired(d family.Document, parts []*Part) {
	if len(parts) == 0 {
		return
	}

	if !d.Required {
		hasOption := rd.Target != family.Karpenter // an EC2NodeClass has none
		for _, p := range parts {
			p.couldBeRequired = hasOption && p.Type == cloudinit.Script
		}
		return
	}

	p := parts[0]
	mayBeScript := p.Type == cloudinit.Script || p.isUntyped()
	if !mayBeScript || family.KindOf(d.Text) == family.KindMIME {
		rd.Errorf(d.At, finding.FormatWrong, "only a script can be required, and this is none").
			Hint("give the script an item of its own, which starts with #!")
		return
	}

	setType(p.Part, cloudinit.Script)
	p.required = &d.Index
}

// noteIgnoredFailure is for a script whose author may expect its failure to stop the boot.
func noteIgnoredFailure(r *finding.Report, script *shell.Script) {
	for _, call := range script.Calls("exit") {
		status := lo.FirstOr(call.Args, "0")
		if status != "0" && !text.HasHole(status) {
			r.Notef(call.At, finding.FailureIgnored, "if this script fails, the node joins all the same").
				Hint("to keep it out, give the script's item in userData required: true")
			return
		}
	}
}

// requiredScript wraps a script in one that records its success for GateScript.
func requiredScript(index int, script string) string {
	name := fmt.Sprint(requiredFolder, "/", index)
	return "#!/bin/bash -e\n" + shell.Install(name, script) + name + "\ntouch " + name + ".passed\n"
}

// takeRequired is the reverse of requiredScript.
func (p *Part) takeRequired(indexes []int) {
	const before, after = 2, 5 // lines of udgen's, with the empty one after the last line end
	lines := strings.SplitAfter(p.Body, "\n")
	if len(lines) <= before+after {
		return
	}

	script := strings.Join(lines[before:len(lines)-after], "")
	index, isOurs := lo.Find(indexes, func(index int) bool { return requiredScript(index, script) == p.Body })
	if !isOurs {
		return
	}

	p.Body = script
	p.BodyAt = p.BodyAt.At(before+1, 0)
	p.required = &index
}

const gateLoop = "for n in "

// gateLines installs GateScript for the required scripts at these positions in userData.
func gateLines(indexes []int) string {
	if len(indexes) == 0 {
		return ""
	}

	numbers := lo.Map(indexes, func(index, _ int) string { return strconv.Itoa(index) })
	check := "#!/bin/bash\n" + gateLoop + strings.Join(numbers, " ") + `; do
  [ -e ` + requiredFolder + `/$n.passed ] && continue
  echo "` + family.RequiredFailed("$n") + `" | tee /dev/console >&2
  exit 1
done
mkdir -p ` + requiredFolder + "/passed\n"

	return "mkdir -p " + requiredFolder + "\n" + shell.Install(GateScript, check) +
		writeIn(kubeletUnit+"/udgen-required.conf", "[Service]\nExecStartPre="+GateScript)
}

// requiredIn is the reverse of gateLines, for the text of GateScript.
func requiredIn(check string) []int {
	list := strings.TrimSuffix(lo.FirstOrEmpty(linesAfter(check, gateLoop)), "; do")
	return lo.Map(strings.Fields(list), func(word string, _ int) int {
		index, _ := strconv.Atoi(word) // readHook compares the whole text
		return index
	})
}
