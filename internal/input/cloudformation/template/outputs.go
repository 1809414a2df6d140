package template

import "github.com/udgen/udgen/internal/text"

// Output is a value that a stack passes on.
type Output struct {
	Name, Value string
	// Imported is what an Fn::ImportValue of it gives. It is "" unless the output is exported under a known name.
	Imported string
}

// Outputs works out those that may exist.
func (s *Stack) Outputs() []Output {
	e := evaluator{Stack: s}

	var all []Output
	for _, declared := range s.root.Get("Outputs").Entries() {
		condition, value := declared.Get("Condition"), declared.Get("Value")
		if value == nil || (condition != nil && s.condition(condition).Truth == False) {
			continue
		}

		output := Output{Name: declared.Key, Value: e.value(value).Text}
		if export := declared.Get("Export", "Name"); export != nil {
			if name := e.value(export); !text.HasHole(name.Text) {
				output.Imported = imported(name.At, name.Text).Text
			}
		}
		all = append(all, output)
	}
	return all
}
