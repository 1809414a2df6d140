package kubelet

import (
	_ "embed"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/text"
)

// The minor versions of Kubernetes that the tables cover.
const (
	FirstMinor = 29
	LastMinor  = 35
)

// The states that the tables name, beside a flag's type and the gate that a field needs.
const (
	absent = "absent"
	// doubtful is a gate that the version may or may not have.
	doubtful = "doubtful"
	present  = "present"
)

// history is a row of a table, such as "29=off 31=on 34=absent": the state from each minor version on.
type history string

// at is the state in a version. The first generated state stands for older versions too.
func (h history) at(minor int) string {
	state := absent
	for change := range strings.FieldsSeq(string(h)) {
		from, next, _ := strings.Cut(change, "=")
		if number, _ := strconv.Atoi(from); number <= minor || number == FirstMinor && state == absent && next != absent {
			state = next
		}
	}
	return state
}

// removedIn is the first version that lacks what an earlier one had, or 0.
func (h history) removedIn() int {
	before, isRemoved := strings.CutSuffix(string(h), "="+absent)
	if !isRemoved {
		return 0
	}
	minor, _ := strconv.Atoi(before[strings.LastIndexByte(before, ' ')+1:])
	return minor
}

// histories is the text of a table, with a row for each name. It is searched in
// place, as a run needs too few rows for an index to pay.
type histories []string

var (
	//go:embed data/gates.txt
	generatedGates string
	//go:embed data/gates-published.txt
	publishedGates string
	//go:embed data/flags.txt
	generatedFlags string
	//go:embed data/flags-published.txt
	publishedFlags string
	//go:embed data/fields.txt
	generatedFields string

	gateHistories  = histories{generatedGates, publishedGates}
	flagHistories  = histories{generatedFlags, publishedFlags}
	fieldHistories = histories{generatedFields}
)

// of is empty for a name that no version has.
func (files histories) of(name string) history {
	var joined string
	for _, file := range files {
		if _, rest, found := strings.Cut(file, "\n"+name+" "); found && text.IsMadeOf(name, "-.") {
			row, _, _ := strings.Cut(rest, "\n")
			joined = strings.TrimSpace(joined + " " + row)
		}
	}
	return history(joined)
}

// names lists what a version has.
func (files histories) names(minor int) []string {
	var names []string
	for line := range strings.Lines(strings.Join(files, "")) {
		if name, _, _ := strings.Cut(line, " "); files.of(name).at(minor) != absent {
			names = append(names, name)
		}
	}
	return names
}
