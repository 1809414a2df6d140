//go:build linux

package generate

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/internal/testing/sample"
)

// states has the state of each name in one version of kubelet. A name that it lacks is absent.
type states = map[string]string

// history has the states in each minor version.
type history map[int]states

const absent = "absent"

// readHistory reads a table of the checkout, as format wrote it.
func readHistory(path string) (history, error) {
	content, err := os.ReadFile(filepath.Join(sample.Root(), path))
	if err != nil {
		return nil, err
	}

	h := history{}
	for _, minor := range boot.AllMinors {
		h[minor] = states{}
	}

	for line := range strings.Lines(string(content)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		if err := h.addRow(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return h, nil
}

// addRow takes a row such as "KubeletPSI 33=off 34=on".
func (h history) addRow(row string) error {
	name, changes, _ := strings.Cut(row, " ")
	for change := range strings.FieldsSeq(changes) {
		written, state, _ := strings.Cut(change, "=")
		from, err := strconv.Atoi(written)
		if err != nil {
			return err
		}

		for minor, ofMinor := range h {
			if minor >= from && state == absent {
				delete(ofMinor, name)
			} else if minor >= from {
				ofMinor[name] = state
			}
		}
	}
	return nil
}

// format lists for each name the versions in which its state changes.
func (h history) format(legend string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Written by make generate from the kubelets 1.%d to 1.%d for Linux. Do not edit.\n# %s\n",
		slices.Min(boot.AllMinors), slices.Max(boot.AllMinors), legend)

	names := lo.UniqKeys(slices.Collect(maps.Values(h))...)
	slices.Sort(names)
	for _, name := range names {
		b.WriteString(name)

		before := absent
		for _, minor := range boot.AllMinors {
			if state := cmp.Or(h[minor][name], absent); state != before {
				fmt.Fprintf(&b, " %d=%s", minor, state)
				before = state
			}
		}
		b.WriteString("\n")
	}
	return b.String()
}
