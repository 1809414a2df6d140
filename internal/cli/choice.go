package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few values.
type choice struct {
	value   *string
	options []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.options, "|") }

func (c choice) Set(value string) error {
	if !slices.Contains(c.options, value) {
		return fmt.Errorf("use one of %s", strings.Join(c.options, ", "))
	}
	*c.value = value
	return nil
}

// addChoice adds a flag whose default is the first option.
func addChoice(command *cobra.Command, name, shorthand, usage string, options ...string) *string {
	value := options[0]
	command.Flags().VarP(choice{value: &value, options: options}, name, shorthand, usage)
	completeWith(command, name, options...)
	return &value
}

func addOutput(command *cobra.Command, options ...string) *string {
	return addChoice(command, "output", "o", "form of the output", options...)
}
