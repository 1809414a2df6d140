package family

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/text"
)

// Options are those of a bootstrap script.
type Options struct {
	// Settings has each option, with the setting that udgen writes it from, if there is one.
	Settings map[string]string
	// Switches are the options that take no value.
	Switches []string
	Dashes   string
	// Abbreviated is set where an option may be in any case and cut short, as in PowerShell.
	Abbreviated bool
}

// Argument is an option of a bootstrap script with its value.
type Argument struct {
	Name, Value string
	At          finding.Place
}

// Knows reports whether the script has an option.
func (o Options) Knows(name string) bool {
	_, known := o.Settings[name]
	return known
}

// IsSwitch reports whether an option takes no value.
func (o Options) IsSwitch(name string) bool { return slices.Contains(o.Switches, name) }

// Suggest offers the option nearest to an unknown one.
func (o Options) Suggest(name, fallback string) fmt.Stringer {
	return finding.Suggest(name, lo.Keys(o.Settings), fallback)
}

// Canonical spells out an abbreviated option.
func (o Options) Canonical(name string) string {
	if !o.Abbreviated {
		return name
	}

	matches := lo.Filter(lo.Keys(o.Settings), func(option string, _ int) bool { return text.HasPrefixFold(option, name) })
	if len(matches) != 1 {
		return name
	}
	return matches[0]
}

// Pair matches the user's options with their values. Both scripts take each value
// as the next argument, so --option=value, which they would misread, is split.
func (o Options) Pair(r *finding.Report, given []string) []Argument {
	var arguments []Argument
	for i := 0; i < len(given); i++ {
		at := finding.Item("bootstrapArgs", i)
		name, value, hasValue := cutOption(given[i])
		if !o.mayBeOption(name) {
			r.Errorf(at, finding.BootstrapArg, "%q is neither an option of the bootstrap script nor its value", finding.Short(given[i])).
				Hint("write %sOPTION, then its value", o.Dashes)
			continue
		}

		argument := Argument{Name: o.Canonical(name), Value: value, At: at}
		mayTakeNext := !hasValue && i+1 < len(given)
		if mayTakeNext && o.isValueOf(argument.Name, given[i+1]) {
			i++
			argument.Value = given[i]
			hasValue = true
		}

		if o.accepts(r, argument, hasValue) {
			arguments = append(arguments, argument)
		}
	}
	return arguments
}

// cutOption splits an argument that has both an option and its value.
func cutOption(argument string) (name, value string, hasValue bool) {
	end := strings.IndexAny(argument, "= :")
	if end < 0 {
		return argument, "", false
	}
	return argument[:end], argument[end+1:], true
}

func (o Options) mayBeOption(word string) bool {
	if text.HasHole(word) {
		return text.IsMadeOf(word, "-_") // the hole may have the dashes too
	}

	name, hasDashes := strings.CutPrefix(word, o.Dashes)
	return hasDashes && kubelet.IsName(name) && !strings.Contains(name, ".")
}

// isValueOf allows a value that is itself a flag, as in -KubeProxyExtraArgs --v=4.
func (o Options) isValueOf(option, next string) bool {
	if o.IsSwitch(option) {
		return false
	}
	if !strings.HasPrefix(next, o.Dashes) {
		return true
	}

	nextName, _, _ := cutOption(next)
	if text.HasHole(option) {
		return !o.Knows(o.Canonical(nextName))
	}
	return o.Knows(option) && !o.Knows(o.Canonical(next))
}

// accepts reports what is wrong with an argument. It returns false if the argument must not be passed on.
func (o Options) accepts(r *finding.Report, a Argument, hasValue bool) bool {
	setting, isKnown := o.Settings[a.Name]
	needsValue := isKnown && !o.IsSwitch(a.Name)

	switch {
	case setting != "":
		r.Errorf(a.At, finding.BootstrapArg, "udgen writes %s itself, and a second one would replace its value", a.Name).
			Hint("use the setting %s", setting)
		return false
	case o.IsSwitch(a.Name) && hasValue:
		r.Errorf(a.At, finding.BootstrapArg, "%s takes no value", a.Name).Hint("give it alone")
		return false
	case needsValue && !hasValue:
		r.Errorf(a.At, finding.BootstrapArg, "%s needs a value", a.Name).Hint("give it as the next argument")
		return false
	case text.HasControl(a.Value):
		r.Errorf(a.At, finding.BootstrapArg, "the value of %s holds a line break or control character", a.Name).Hint("write it on one line")
		return false
	}

	if !isKnown && !text.HasHole(a.Name) {
		r.Warnf(a.At, finding.BootstrapArg,
			"unknown option %s: bootstrap.sh ignores one that it lacks, and the Windows script stops", a.Name).
			Hint("%s", o.Suggest(a.Name, "check it against the script"))
	}
	return true
}
