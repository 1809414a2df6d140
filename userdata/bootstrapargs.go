package userdata

import (
	"maps"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/text"
)

// bootstrapArgument is an option of a bootstrap script with its value.
type bootstrapArgument struct {
	name, value string
	at          diag.Place
}

// bootstrapArguments pairs the user's arguments. Both scripts take each value
// as the next argument, so --option=value, which they would misread, is split.
func (j *job) bootstrapArguments(options map[string]string, dashes string) []bootstrapArgument {
	var arguments []bootstrapArgument
	for i := 0; i < len(j.BootstrapArgs); i++ {
		given := j.BootstrapArgs[i]
		a := bootstrapArgument{name: given, at: diag.Item("bootstrapArgs", i)}
		end := strings.IndexAny(given, "= :")
		if end >= 0 {
			a.name, a.value = given[:end], given[end+1:]
		}
		name, isOption := strings.CutPrefix(a.name, dashes)
		if !isOption || !kubelet.IsName(name) || strings.Contains(name, ".") {
			j.Errorf(a.at, diag.BootstrapArg, "%q is neither an option of the bootstrap script nor its value", text.Short(given)).Hint("write %sOPTION, then its value", dashes)
			continue
		}
		a.name = canonicalOption(options, a.name, j.Family.IsWindows())
		setting, known := options[a.name]
		hasValue := end >= 0
		if !hasValue && i+1 < len(j.BootstrapArgs) {
			// A value may itself be a flag, as in -KubeProxyExtraArgs --v=4.
			next := j.BootstrapArgs[i+1]
			_, isKnownToo := options[canonicalOption(options, next, j.Family.IsWindows())]
			hasValue = !strings.HasPrefix(next, dashes) || (known && !isKnownToo)
		}
		if end < 0 && hasValue {
			i++
			a.value = j.BootstrapArgs[i]
		}
		switch {
		case setting != "":
			j.Errorf(a.at, diag.BootstrapArg, "udgen writes %s itself, and a second one would erase it", a.name).Hint("use the setting %s", setting)
		case known && !hasValue:
			j.Errorf(a.at, diag.BootstrapArg, "%s needs a value", a.name).Hint("give it as the next argument")
		case text.HasControl(a.value):
			j.Errorf(a.at, diag.BootstrapArg, "the value of %s holds a line break or control character", a.name).Hint("write it on one line")
		case !known:
			j.Warnf(a.at, diag.BootstrapArg, "udgen does not know the option %s: bootstrap.sh ignores one that it lacks, and the Windows script stops", a.name).
				Hint("%s", text.Suggest(a.name, slices.Collect(maps.Keys(options)), "check it against the script"))
			fallthrough
		default:
			arguments = append(arguments, a)
		}
	}
	return arguments
}

// canonicalOption spells out a PowerShell parameter, which may be in any case
// and cut short.
func canonicalOption(options map[string]string, name string, isPowerShell bool) string {
	var matches []string
	for option := range options {
		if isPowerShell && text.HasPrefixFold(option, name) {
			matches = append(matches, option)
		}
	}
	if len(matches) == 1 {
		return matches[0]
	}
	return name
}
