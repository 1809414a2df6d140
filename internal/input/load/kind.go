// Package load reads the files of a run, and hands each document to the kind of input that claims it.
package load

import (
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/manifest"
)

// Kind is one kind of input.
type Kind struct {
	// IsOn, if it is set, says whether a run with these options reads the kind.
	IsOn func(options Options) bool
	// Marks show that a file in a directory may hold the kind.
	Marks []manifest.Mark
	// Claims reports whether a document is of the kind.
	Claims func(d *manifest.Document) bool
	// IsIndirect says that its documents define no group, though they may lead to some. Their files are not counted.
	IsIndirect bool
	// UserDataKeys are the fields that hold the user's scripts, in which --var leaves a $NAME to the shell.
	UserDataKeys []string
	// Survey, if it is set, sees all the files before any is read, and may skip some or leave them out.
	Survey func(run *Run, files []*manifest.File)
	// NewReader returns what reads the kind's documents in one run. It may be nil.
	NewReader func(run *Run) Reader
	// NewBuilder is set for a kind whose groups are spread over several files.
	NewBuilder func(run *Run) Builder

	// Takes, if it is set, picks by name the files that are no manifests. ReadFiles, if it is set, gets them all first.
	Takes     func(run *Run, name string) bool
	ReadFiles func(run *Run, names []string)
}

// Reader reads one document: it adds groups to the run, and reports what is wrong with the document itself.
// It sees the documents in order, before any group is made.
type Reader func(r *finding.Report, d *manifest.Document)
