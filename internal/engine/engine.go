// Package engine lets udgen's own packages run the checks of userdata and launchspec with a report of their own, so that each
// finding is made in its context. The public API cannot name a report, and a public package cannot import one that names its
// types, so the two meet here.
package engine

import "github.com/udgen/udgen/internal/finding"

// UserData is the package userdata, with its findings going to a report. The parameters are that package's types.
type UserData[Config, Result, Host, Node, Cluster any] interface {
	Render(r *finding.Report, config Config) Result
	// Inspect places its findings in source, whose Text it sets.
	Inspect(r *finding.Report, source *finding.Source, data string, host Host) (node Node, isReadable bool)
	// Describe reads the settings out of user data. It gives no findings, and so spares the search for secrets.
	Describe(data string) Node
	// CompareClusters reports where the details that were written are not the actual ones.
	CompareClusters(r *finding.Report, severity finding.Severity, written, actual Cluster)
}

// LaunchCheck is launchspec's Spec.Check, with its findings going to a report.
type LaunchCheck[Spec, Config any] func(r *finding.Report, spec Spec, config Config)

var registered []any

// Register is called by each of the two packages as it starts.
func Register[T any](checks T) { registered = append(registered, checks) }

// Get returns what was registered as a T. It panics if the package that does so is not linked.
func Get[T any]() T {
	for _, checks := range registered {
		if wanted, ok := checks.(T); ok {
			return wanted
		}
	}
	panic("engine: nothing is registered for this type")
}
