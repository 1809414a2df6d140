package kubelet

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"
)

// The minor versions of Kubernetes that the tables cover.
const (
	FirstMinor = 29
	LastMinor  = 37

	coveredCount = LastMinor - FirstMinor + 1
)

// The states that the tables name, beside a flag's type and the gate that a field needs.
const (
	absent  = "absent"
	present = "present"
)

// history is a row of a table, such as "29=off 31=on 34=absent": the state from each minor version on.
type history string

// at is the state in a version. The state in FirstMinor stands for older versions too, unless the row has one for them.
func (h history) at(minor int) string {
	state := absent
	for change := range strings.SplitSeq(string(h), " ") {
		written, next, _ := strings.Cut(change, "=")
		from, err := strconv.Atoi(written)
		if err != nil {
			continue
		}

		standsForOlder := from == FirstMinor && state == absent
		if from <= minor || standsForOlder {
			state = next
		}
	}
	return state
}

// addedIn is the first minor version that the row names.
func (h history) addedIn() string {
	minor, _, _ := strings.Cut(string(h), "=")
	return minor
}

// isInEveryVersion reports whether the row starts with the tables, and never changes.
func (h history) isInEveryVersion() bool {
	return h.addedIn() == strconv.Itoa(FirstMinor) && !strings.Contains(string(h), " ")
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

// histories is a table, with a row for each name. It is read when it is first needed.
type histories func() map[string]history

// readHistories joins tables. A row in a later file continues the row of that name in an earlier one.
func readHistories(files ...string) histories {
	return sync.OnceValue(func() map[string]history {
		rows := make(map[string]history, strings.Count(files[0], "\n"))
		for _, file := range files {
			for line := range strings.Lines(file) {
				if strings.HasPrefix(line, "#") {
					continue
				}

				name, row, _ := strings.Cut(strings.TrimSpace(line), " ")
				if earlier, continues := rows[name]; continues {
					row = string(earlier) + " " + row
				}
				rows[name] = history(row)
			}
		}
		return rows
	})
}

var (
	//go:embed data/gates.txt
	generatedGates string
	//go:embed data/dependencies.txt
	generatedDependencies string
	//go:embed data/flags.txt
	generatedFlags string
	//go:embed data/flags-published.txt
	publishedFlags string
	//go:embed data/fields.txt
	generatedFields string

	gateHistories  = readHistories(generatedGates)
	flagHistories  = readHistories(generatedFlags, publishedFlags)
	fieldHistories = readHistories(generatedFields)
)

// dependency is a feature gate that needs another in some versions.
type dependency struct {
	gate, needs string
	versions    history
}

var gateDependencies = sync.OnceValue(func() []dependency {
	rows := readHistories(generatedDependencies)()

	var all []dependency
	for _, pair := range slices.Sorted(maps.Keys(rows)) {
		gate, needs, _ := strings.Cut(pair, ":")
		all = append(all, dependency{gate: gate, needs: needs, versions: rows[pair]})
	}
	return all
})

// of returns a row, which is empty for a name that no version has.
func (rows histories) of(name string) history { return rows()[name] }

// names lists what a version has.
func (rows histories) names(minor int) []string {
	return lo.Keys(lo.PickBy(rows(), func(_ string, row history) bool { return row.at(minor) != absent }))
}
