package archive

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/shell"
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
	switch {
	case len(parts) == 0:
	case !d.Required:
		for _, p := range parts {
			p.couldBeRequired = p.Type == cloudinit.Script && rd.Target != family.Karpenter // an EC2NodeClass has no such option
		}
	case family.KindOf(d.Text) == family.KindMIME || parts[0].Type != cloudinit.Script:
		rd.Errorf(d.At, diag.FormatWrong, "only a script can be required, and this is none").
			Hint("give the script an item of its own, which starts with #!")
	default:
		parts[0].required = &d.Index
	}
}

// noteUnheededExit is for a script whose author may expect its failure to stop the boot.
func noteUnheededExit(r *diag.Report, script *shell.Script) {
	if call, fails := lo.Find(script.Calls("exit"), func(c shell.Call) bool { return len(c.Args) > 0 && c.Args[0] != "0" }); fails {
		r.Notef(call.At, diag.FailureIgnored, "if this script fails, the node joins all the same").
			Hint("to keep it out, give the script's item in userData required: true")
	}
}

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
	if index, isOurs := lo.Find(indexes, func(index int) bool { return requiredScript(index, script) == p.Body }); isOurs {
		p.Body, p.BodyAt, p.required = script, p.BodyAt.At(before+1, 0), &index
	}
}

const gateLoop = "for n in "

func gateLines(indexes []int) string {
	if len(indexes) == 0 {
		return ""
	}
	check := "#!/bin/bash\n" + gateLoop + strings.Trim(fmt.Sprint(indexes), "[]") + `; do
  [ -e ` + requiredFolder + `/$n.passed ] && continue
  echo "` + family.RequiredFailed("$n") + `" | tee /dev/console >&2
  exit 1
done
mkdir -p ` + requiredFolder + "/passed\n"
	return "mkdir -p " + requiredFolder + "\n" + shell.Install(GateScript, check) +
		writeIn(kubeletUnit+"/udgen-required.conf", "[Service]\nExecStartPre="+GateScript)
}

func requiredIn(check string) []int {
	list := strings.TrimSuffix(lo.FirstOrEmpty(linesAfter(check, gateLoop)), "; do")
	return lo.Map(strings.Fields(list), func(word string, _ int) int {
		index, _ := strconv.Atoi(word) // readHook compares the whole text
		return index
	})
}
