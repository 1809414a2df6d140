package archive

import (
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/unknown"
)

// dropInDirectory holds NodeConfigs that nodeadm lays over the user data after the scripts have run.
const dropInDirectory = "/etc/eks/nodeadm.d"

// files are those that the user's scripts and cloud-configs write.
type files []shell.File

// writtenFiles passes over the scripts that cannot bear on the bootstrap, which saves parsing them again.
func writtenFiles(parts []*Part) files {
	var written files
	for _, p := range parts {
		if p.config != nil {
			written = append(written, cloudinit.WrittenFiles(p.config, p.BodyAt)...)
		}

		code, at := p.code()
		mayMatter := containsAny(code, folderWords...) || containsAny(code, "nodeadm", "hosts.toml", "reboot", "shutdown")
		if mayMatter && shell.IsShell(code) {
			written = append(written, shell.Parse(new(diag.Report), at, code).WrittenFiles()...)
		}
	}
	return slices.DeleteFunc(written, func(file shell.File) bool { return strings.HasPrefix(file.Path, postDirectory) })
}

// code is what a part runs: itself, or a cloud-config's runcmd.
func (p *Part) code() (string, diag.Place) {
	if p.config == nil {
		return boothookCode(p.Part)
	}
	code, _ := cloudinit.CommandScript(p.config.Get(cloudinit.RunCommands))
	return code, p.BodyAt.Pin()
}

// calls is script.Calls, with each call of a written file replaced by the calls in that file.
func (written files) calls(script *shell.Script, names ...string) []shell.Call {
	return written.follow(script, names, map[string]bool{})
}

func (written files) follow(script *shell.Script, names []string, followed map[string]bool) []shell.Call {
	var calls []shell.Call
	for _, call := range script.Calls(append(written.names(), names...)...) {
		file, isWritten := written.runBy(call)
		if slices.Contains(names, path.Base(call.Name)) && (!isWritten || IsBootstrap(call)) {
			calls = append(calls, call)
		} else if isWritten && !followed[file.Path] && shell.IsShell(file.Content) {
			followed[file.Path] = true
			for _, inner := range written.follow(parseWritten(file), names, followed) {
				inner.At, inner.Alone = call.At, inner.Alone && call.Alone
				inner.InBackground = inner.InBackground || call.InBackground
				calls = append(calls, inner)
			}
		}
	}
	return calls
}

// changesThrough lists what is changed by the written files that a script runs, each at the line that runs it.
func (written files) changesThrough(script *shell.Script) []shell.Change {
	var changes []shell.Change
	followed := map[string]bool{}
	for _, call := range script.Calls(written.names()...) {
		file, isWritten := written.runBy(call)
		if !isWritten || followed[file.Path] || !shell.IsShell(file.Content) {
			continue
		}

		followed[file.Path] = true
		for _, change := range parseWritten(file).Changes() {
			changes = append(changes, shell.Change{Path: change.Path, At: call.At})
		}
	}
	return changes
}

func (written files) names() []string {
	return lo.Map(written, func(file shell.File, _ int) string { return path.Base(file.Path) })
}

// runBy finds the file that a command runs. A relative name may well be that of the file.
func (written files) runBy(call shell.Call) (shell.File, bool) {
	file, _, found := lo.FindLastIndexOf(written, func(file shell.File) bool {
		return path.Clean(call.Name) == file.Path || (!path.IsAbs(call.Name) && path.Base(call.Name) == path.Base(file.Path))
	})
	return file, found
}

func parseWritten(file shell.File) *shell.Script {
	return shell.Parse(new(diag.Report), file.At, strings.ReplaceAll(file.Content, unknown.Marker, "$UDGEN_UNKNOWN"))
}

// dropInsFrom is the first release of AL2023 whose nodeadm reads dropInDirectory.
const dropInsFrom = "v20251023"

// DropIns reads the NodeConfigs that the parts are sure to leave in nodeadm's
// directory, in nodeadm's order, and notes those that it cannot read.
func DropIns(r *diag.Report, parts []*Part, release string) []*nodeconfig.Config {
	mentioning, found := lo.Find(parts, func(p *Part) bool { return strings.Contains(p.Body, dropInDirectory) })
	if !found {
		return nil
	}
	if release != "" && release < dropInsFrom {
		r.Warnf(mentioning.BodyAt, diag.PartIgnored, "the image %s does not read %s", release, dropInDirectory).
			Hint("give the NodeConfig as user data, or pin %s or later", dropInsFrom)
		return nil
	}
	unchecked := func(at diag.Place) {
		r.Notef(at, diag.PartUnchecked, "a file in %s is merged over the user data, and what it holds is known only at boot",
			dropInDirectory).
			Hint("taints set there replace the generated ones")
	}
	dropIns := lo.Filter(writtenFiles(parts), func(file shell.File, _ int) bool { return path.Dir(file.Path) == dropInDirectory })
	slices.SortStableFunc(dropIns, func(a, b shell.File) int { return strings.Compare(a.Path, b.Path) })
	if len(dropIns) == 0 {
		unchecked(mentioning.BodyAt)
	}
	var configs []*nodeconfig.Config
	for _, file := range dropIns {
		// Another command that names the file may edit it.
		mentions := lo.SumBy(parts, func(p *Part) int { return strings.Count(p.Body, path.Base(file.Path)) })
		switch {
		case file.Conditional || mentions > 1 || unknown.In(file.Path+file.Content):
			unchecked(file.At)
		case !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file.Path)):
			r.Warnf(file.At, diag.NodeConfigLost, "nodeadm skips %s", file.Path).Hint("end its name in .yaml, .yml or .json")
		default:
			if config := nodeconfig.Read(r, file.At, file.Content); config != nil {
				configs = append(configs, config)
			}
		}
	}
	return configs
}
