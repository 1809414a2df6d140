package family

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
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
	At          diag.Place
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
	return diag.Suggest(name, lo.Keys(o.Settings), fallback)
}

// Canonical spells out an abbreviated option.
func (o Options) Canonical(name string) string {
	matches := lo.Filter(lo.Keys(o.Settings), func(option string, _ int) bool { return text.HasPrefixFold(option, name) })
	if o.Abbreviated && len(matches) == 1 {
		return matches[0]
	}
	return name
}

// Pair matches the user's options with their values. Both scripts take each value
// as the next argument, so --option=value, which they would misread, is split.
func (o Options) Pair(r *diag.Report, given []string) []Argument {
	var arguments []Argument
	for i := 0; i < len(given); i++ {
		a := Argument{Name: given[i], At: diag.Item("bootstrapArgs", i)}
		end := strings.IndexAny(given[i], "= :")
		hasValue := end >= 0
		if hasValue {
			a.Name, a.Value = given[i][:end], given[i][end+1:]
		}
		name, isOption := strings.CutPrefix(a.Name, o.Dashes)
		if !isOption || !kubelet.IsName(name) || strings.Contains(name, ".") {
			r.Errorf(a.At, diag.BootstrapArg, "%q is neither an option of the bootstrap script nor its value", diag.Short(given[i])).
				Hint("write %sOPTION, then its value", o.Dashes)
			continue
		}
		a.Name = o.Canonical(a.Name)
		if !hasValue && !o.IsSwitch(a.Name) && i+1 < len(given) && o.isValueOf(a.Name, given[i+1]) {
			i++
			a.Value, hasValue = given[i], true
		}
		if o.accepts(r, a, hasValue) {
			arguments = append(arguments, a)
		}
	}
	return arguments
}

// isValueOf allows a value that is itself a flag, as in -KubeProxyExtraArgs --v=4.
func (o Options) isValueOf(option, next string) bool {
	return !strings.HasPrefix(next, o.Dashes) || (o.Knows(option) && !o.Knows(o.Canonical(next)))
}

func (o Options) accepts(r *diag.Report, a Argument, hasValue bool) bool {
	switch setting, known := o.Settings[a.Name]; {
	case setting != "":
		r.Errorf(a.At, diag.BootstrapArg, "udgen writes %s itself, and a second one would erase it", a.Name).
			Hint("use the setting %s", setting)
	case o.IsSwitch(a.Name) && hasValue:
		r.Errorf(a.At, diag.BootstrapArg, "%s takes no value", a.Name).Hint("give it alone")
	case known && !hasValue && !o.IsSwitch(a.Name):
		r.Errorf(a.At, diag.BootstrapArg, "%s needs a value", a.Name).Hint("give it as the next argument")
	case text.HasControl(a.Value):
		r.Errorf(a.At, diag.BootstrapArg, "the value of %s holds a line break or control character", a.Name).Hint("write it on one line")
	case !known:
		r.Warnf(a.At, diag.BootstrapArg, "unknown option %s: bootstrap.sh ignores one that it lacks, and the Windows script stops", a.Name).
			Hint("%s", o.Suggest(a.Name, "check it against the script"))
		return true
	default:
		return true
	}
	return false
}
