package load

import (
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/manifest"
)

// Leftovers are what may have a part in nodes, unless a builder turns out to have dealt with it. The last kind warns of them.
type Leftovers struct {
	// Documents have a pool or a class inside them.
	Documents []*manifest.Document
	// Paths are those that an installer names, and the repository lacks.
	Paths []finding.Value

	// BuiltFolders are the charts and overlays that have nodes.
	BuiltFolders []string
	// isSettled has the keys of the files that a builder has used, or has warned of.
	isSettled map[string]bool
}

// Settle records that a builder has used a file, or has warned of it, so that it is no leftover.
func (run *Run) Settle(name string) { run.Leftovers.isSettled[run.Key(name)] = true }

// IsSettled reports whether a builder has.
func (run *Run) IsSettled(name string) bool { return run.Leftovers.isSettled[run.Key(name)] }
