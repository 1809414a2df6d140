package golden

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/inspect"
)

// State is how a file compares with its group.
type State string

// The states of a file that is not as it should be.
const (
	Changed  State = "changed"
	Missing  State = "missing"
	LeftOver State = "left over"
	// StaleMasks is a file that has the right user data, but not the masks that it would get now. It passes a comparison.
	StaleMasks State = "stale masks"
)

// Mismatch is a file that is not as it should be.
type Mismatch struct {
	Path         string
	State        State
	stored, want string
	// userData is the group's, with its secrets.
	userData string
}

// Compare checks the wanted groups against the files in dir.
func Compare(dir string, groups []Group, options Options) ([]Mismatch, error) {
	names := fileNames(groups)
	leftOvers, err := findLeftOvers(dir, names)
	if err != nil {
		return nil, err
	}

	// A group that is renamed must not lose its mask.
	masksNewFiles := slices.ContainsFunc(leftOvers, func(m Mismatch) bool { return isMasked(m.stored) })

	type outcome struct {
		Mismatch
		err error
	}
	wanted := lo.Filter(lo.Range(len(groups)), func(i, _ int) bool { return options.IsWanted(i) })
	outcomes := parallel.Map(wanted, func(i int) outcome {
		m, err := compareFile(filepath.Join(dir, names[i]), groups[i].Text, options, masksNewFiles)
		return outcome{Mismatch: m, err: err}
	})

	var mismatches []Mismatch
	for _, o := range outcomes {
		if o.err != nil {
			return nil, o.err
		}
		if o.State != "" {
			mismatches = append(mismatches, o.Mismatch)
		}
	}

	if len(wanted) < len(groups) {
		return mismatches, nil
	}
	return append(mismatches, leftOvers...), nil
}

// compareFile returns no state for a file that is right.
func compareFile(path, userData string, options Options, masksNewFile bool) (Mismatch, error) {
	stored, err := read(path)
	isMissing := os.IsNotExist(err)
	if err != nil && !isMissing {
		return Mismatch{}, fmt.Errorf("cannot read %s: %w", path, err)
	}

	plain := plainContent(userData)
	m := Mismatch{Path: path, State: Changed, stored: stored, want: plain, userData: userData}
	needsMask := options.Masked || isMasked(stored) || (isMissing && masksNewFile)
	if needsMask {
		m.want = maskedContent(userData, options.Variables)
	}

	switch {
	case isMissing:
		m.State = Missing
	case areEqual(stored, m.want):
		return Mismatch{}, nil
	case areEqual(stored, plain), isMasked(stored) && isMaskedFormOf(stored, userData):
		m.State = StaleMasks
	}
	return m, nil
}

func areEqual(stored, want string) bool {
	return stored == want || text.Decode(stored) == text.Decode(want)
}

func read(path string) (string, error) { return files.Read(path, nil, 2*packing.MaxUserData) }

// findLeftOvers lists the files that have udgen's header, and none of the names.
func findLeftOvers(dir string, names []string) ([]Mismatch, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}

	expected := lo.Keyify(lo.Map(names, func(name string, _ int) string { return strings.ToLower(name) }))
	var leftOvers []Mismatch
	for _, entry := range entries {
		mayBeGolden := entry.Type().IsRegular() && filepath.Ext(entry.Name()) == extension
		if !mayBeGolden || lo.HasKey(expected, strings.ToLower(entry.Name())) {
			continue
		}

		path := filepath.Join(dir, entry.Name())
		stored, err := read(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, err)
		}

		if hasHeader := inspect.WithoutGoldenHeader(stored) != stored; hasHeader {
			leftOvers = append(leftOvers, Mismatch{Path: path, State: LeftOver, stored: stored})
		}
	}
	return leftOvers, nil
}
