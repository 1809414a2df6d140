package shell_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// variable matches the variables in upper case, which these scripts do not assign.
var variable = regexp.MustCompile(`\$\{[A-Z_]+\}`)

func withHoles(script string) string { return variable.ReplaceAllStringFunc(script, text.Hole) }

// parse returns the script with its errors and warnings, as "severity code:line".
func parse(source string) (*shell.Script, []string) {
	var r finding.Report
	script := shell.Parse(&r, finding.Start(&finding.Source{Text: source}), source)
	brief, _ := expect.Brief(present.Findings(&r))
	return script, brief
}

var scriptsWithVariables = []string{
	`${INSTALLER} --quiet`,
	`${HOME}/bin/setup "${CLUSTER}" ${FLAGS}`,
	`sudo ${RUNNER} record`,
	`timeout ${SECONDS_TO_WAIT} record ${A}-${B}`,
	`record "--node-labels=team=${TEAM},zone=$(zone)" /opt/${DIR}/* ~/${FILE} {a,${B}}`,
	`flags="--max-pods=${PODS}"; flags+=" ${MORE}"; record $flags`,
	`list=(${ITEMS} b); record "${list[@]}" "${list[${INDEX}]}" ${known:${START}:2}`,
	`record ${unset:-${FALLBACK}} $known${SUFFIX}`,
	`${NAME}=x`,
	`${NAME}=x record`,
	`export ${NAME}=x`,
	`read -r ${NAME}`,
	`printf ${FORMAT} known`,
	`printf "to ${TARGET}" known`,
	`set -${OPTIONS}; other=1`,
	`(( count = ${COUNT} * 2 + 0x${MASK} )); echo $(( ${A} << 1${B} ))`,
	`for ((i = 0; i < ${TRIES}; i++)); do record; done`,
	`case ${ARCH} in ${WANTED}|arm*) record one ;; *) exit ${CODE} ;; esac`,
	`if [[ ${A} =~ ^${B}$ && -n "${C}" ]]; then record ${A}; fi`,
	`[ ${A} -gt 1 ] && record || ${ON_FAILURE}`,
	"cat > /etc/${APP}.conf <<EOF\nurl=${URL}/$known\nEOF",
	"tee -a /etc/motd <<-EOF\n\t${GREETING}\n\tEOF",
	`echo "${KEY}" >> ${HOME}/.ssh/authorized_keys 2>&${FD}`,
	`sed -${PATTERN} /etc/hosts; sed -i "s/a/${B}/" /etc/${FILE}; curl -sSLo ${TARGET} ${URL}`,
	`exit ${CODE}`,
}

// behavior is all that the rules can learn of a script.
func behavior(script *shell.Script) string {
	var b strings.Builder
	for _, call := range script.Calls("record", "exit") {
		fmt.Fprintln(&b, call.At.Line, call.Name, call.Args, call.Alone, call.InLoop, call.Getenv("other"))
	}
	for _, file := range script.WrittenFiles() {
		fmt.Fprintln(&b, file.Path, file.Content, file.Conditional)
	}
	for _, change := range script.Changes() {
		fmt.Fprintln(&b, change.Path)
	}
	return b.String()
}

func TestHoleActsAsAnUnknownVariable(t *testing.T) {
	for _, lines := range scriptsWithVariables {
		source := "#!/bin/bash\nknown=value\n" + lines + "\nrecord $known\n"
		writtenOut, _ := parse(source)
		holed, findings := parse(withHoles(source))

		got := text.ReplaceHoles(behavior(holed), func(string) string { return unknown.Marker })
		expect.Equal(t, lines, behavior(writtenOut), got)
		expect.Equal(t, lines, nil, findings)
	}
}

func TestHoleCausesNoFindingInUserData(t *testing.T) {
	for _, family := range []userdata.Family{userdata.AL2, userdata.AL2023} {
		for _, lines := range scriptsWithVariables {
			script := withHoles("#!/bin/bash\n" + lines + "\n")
			findings := userdata.Validate(userdata.Config{Family: family, Cluster: sample.Cluster(), UserData: sample.Documents(script)})
			expect.Findings(t, findings, nil)
		}
	}
}

// scriptsWithTemplateVariables are valid only once their variables are filled in.
var scriptsWithTemplateVariables = []string{
	`for ${NAME} in a b; do echo ${VALUE}; done`,
	`install_${APP}() { echo ${VERSION}; }`,
	`echo ${prefix_${NAME}}`,
	"cat <<'${END}'\ntext\n${END}",
}

func TestHoleHidesNoSyntaxError(t *testing.T) {
	for _, lines := range append(scriptsWithTemplateVariables, scriptsWithVariables...) {
		lines = withHoles(strings.Replace(lines, "exit", "return", 1))
		_, findings := parse(lines + "\n")
		expect.Equal(t, lines, nil, findings)

		_, findings = parse(lines + "\nfi\n")
		expect.Equal(t, lines, []string{fmt.Sprintf("error shell-syntax:%d", strings.Count(lines, "\n")+2)}, findings)

		_, findings = parse("\nif true; then\n" + lines + "\n")
		expect.Equal(t, lines, []string{"error shell-syntax:2"}, findings)
	}
}

func TestHoleKeepsItsNameInValues(t *testing.T) {
	script, _ := parse(withHoles(`a=${A}; record $a "x${B}" '${C}' $'${D}' $${E}` +
		"\ncat > f <<EOF\n${F}\nEOF\ncat > g <<'EOF'\n${G}\nEOF\n"))

	arguments := strings.Join(script.Calls("record")[0].Args, " ")
	expect.Equal(t, "arguments", "${A} x${B} ${C} ${D} (unknown)${E}", text.ShowHoles(arguments))

	files := script.WrittenFiles()
	expect.Equal(t, "files", []string{"F", "G"}, text.HoleNames(files[0].Content+files[1].Content))
}
