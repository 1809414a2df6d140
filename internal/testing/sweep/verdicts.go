package sweep

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/testing/sample"
)

// VerdictsFile is where the verdicts are kept, from the root of the checkout.
const VerdictsFile = "internal/format/kubelet/testdata/verdicts.txt"

const header = `# What the real kubelets did with the cases of the sweep. Do not edit: TestSweep in conformance/boot writes it with -record.
# Source: conda-forge's builds of kubelet up to 1.34, and later ones built from k8s.io/kubernetes.
# Each was started by nodeadm ` + ImageRelease + ` under systemd, with containerd 2 and kube-apiserver.
# A row is the version, the form of the settings, the verdict, and the case. "joins" is a Node that became Ready. "fails" is
# a unit that stopped, or a Node that the API server refused. A boot that ran out of time gave no verdict, and has no row.
`

// Verdict is what became of a node.
type Verdict string

// The verdicts.
const (
	Joins Verdict = "joins"
	Fails Verdict = "fails"
)

// Verdicts are those that the real kubelets gave.
type Verdicts map[Case]Verdict

var verdictRow = regexp.MustCompile(`^1\.(\d+) (config|flags) +(joins|fails) (.+)\n$`)

// ReadVerdicts reads VerdictsFile.
func ReadVerdicts() (Verdicts, error) {
	content, err := os.ReadFile(filepath.Join(sample.Root(), VerdictsFile))
	if err != nil {
		return nil, err
	}

	verdicts := Verdicts{}
	for line := range strings.Lines(string(content)) {
		if strings.HasPrefix(line, "#") {
			continue
		}

		row := verdictRow.FindStringSubmatch(line)
		if row == nil {
			return nil, fmt.Errorf("%s: cannot read the row %q", VerdictsFile, line)
		}
		minor, _ := strconv.Atoi(row[1]) // the pattern lets only digits pass
		verdicts[Case{Minor: minor, Form: Form(row[2]), Input: row[4]}] = Verdict(row[3])
	}
	return verdicts, nil
}

// Cases lists the cases in the order of the file, in which those with one input stand together.
func (v Verdicts) Cases() []Case {
	return slices.SortedFunc(maps.Keys(v), func(a, b Case) int {
		return cmp.Or(cmp.Compare(a.Input, b.Input), cmp.Compare(a.Form, b.Form), cmp.Compare(a.Minor, b.Minor))
	})
}

// Write replaces VerdictsFile.
func (v Verdicts) Write() error {
	content := []byte(header)
	for _, c := range v.Cases() {
		content = fmt.Appendf(content, "1.%d %-6s %s %s\n", c.Minor, c.Form, v[c], c.Input)
	}
	return os.WriteFile(filepath.Join(sample.Root(), VerdictsFile), content, 0o644)
}
