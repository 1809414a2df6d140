package conformance

import (
	"regexp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/testing/sample"
)

// shellSteps are statements that set, or might change, the variables A and B.
var shellSteps = strings.Split(`A=one
B="two $A"
A='a b'; B=$A
A+=-more
B="${A:-default}x"
B=${UNSET:-"x y"}
export A=exported B=$A
readonly B=frozen
declare -i A
declare -u A
declare -n A=B
declare "A=quoted"
A=(x "y z"); A=first
A=(x y); A+=tail
A[1]=second
pick() { A=picked; }
pick
outer() { pick; }; outer
inner() { local A=local; B=inner; }; inner
source ./env.sh
. ./env.sh; A=after
from_env
eval "A=evaluated"
read -r A <<< read
read -raB <<< array
printf -v B %s printed
mapfile -t A <<< mapped
getopts x A -x
unset A
: "${A:=assigned}"
: $((A = 5))
((B++))
let "A=7"
for A in loop; do :; done
if true; then A=branch; fi
if false; then A+=" --v=9"; fi
if true; then A+=9; fi
true && B=chained
A=piped | true
(A=subshell)
{ B=group; }
A=prefix true
A=background &
trap 'A=trapped' DEBUG
trap 'A=late' EXIT
IFS=e
A=$(echo output)
A=~
A='*'
A=
C=A; declare $C=indirect
$(echo read) A <<< dynamic
builtin read B <<< builtin
exec {A}>/dev/null
case x in x) B=case ;; esac
A=$'tab\there'
A="back\\slash \$x"`, "\n")

var shellWords = []string{
	`"$A"`, `"$B"`, `$A`, `$B`, `"${A}-$B"`, `"${A[@]}"`, `"${B:-none}"`, `{a,b}`, `~`, `*`, `'$A'`, `x\ y`, `"${A[*]}"`,
}

// Each word that udgen states must be what bash passes. A word that is unknown in part must agree in the rest.
func TestShellValuesAgreeWithBash(t *testing.T) {
	folder, random, stated := t.TempDir(), sample.NewRandom(1), 0
	write(t, folder+"/env.sh", "A=sourced\nfrom_env() { A=from-env; B=from-env; }\n")
	write(t, folder+"/record", "#!/bin/bash\nprintf '%s\\0' start \"$@\" >&3\n")
	for range *seededScripts / 4 {
		script := "#!/bin/bash\nA=a0\nB=b0\n"
		for range 1 + random.IntN(4) {
			script += sample.Pick(random, shellSteps...) + "\n"
		}
		script += "./record " + sample.Pick(random, shellWords...) + " " + sample.Pick(random, shellWords...) + "\n"
		bash := command(t, "bash", "-c", "exec 3>&1 >/dev/null\n"+script).in(folder)
		_ = bash.Run() // some steps are errors, at which bash may stop
		passed, reached := strings.CutPrefix(bash.stdout.String(), "start\x00")
		calls := shell.Parse(new(finding.Report), finding.Place{}, script).Calls("record")
		if len(calls) != 1 {
			t.Fatalf("%d calls in:\n%s", len(calls), script)
		}
		pattern := ""
		for _, word := range calls[0].Args {
			if word == unknown.Marker {
				pattern += ".*" // it may be any number of words
				continue
			}
			// After a space, the marker stands for further words, of which there may be none.
			marker := regexp.QuoteMeta(unknown.Marker)
			pattern += strings.NewReplacer(" "+marker, "( .*)?", marker, ".*").Replace(regexp.QuoteMeta(word)) + "\x00"
			stated++
		}
		if reached && !regexp.MustCompile("(?s)^"+pattern+"$").MatchString(passed) {
			t.Errorf("bash passes %q, and udgen says %q:\n%s", passed, calls[0].Args, script)
		}
	}
	if stated < *seededScripts/8 {
		t.Errorf("udgen stated only %d values", stated)
	}
}
