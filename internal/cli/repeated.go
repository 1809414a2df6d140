package cli

import "strings"

// repeated is the value of a flag that may be given many times. It stands in for pflag's StringArray, which
// allocates a 4 KB buffer for each flag that is declared: most of the memory of a whole run.
type repeated []string

func (r *repeated) Set(value string) error {
	*r = append(*r, value)
	return nil
}

func (r *repeated) String() string { return strings.Join(*r, ",") }

// Type has pflag's word, by which cobra knows to offer the flag again in completions.
func (*repeated) Type() string { return "stringArray" }
