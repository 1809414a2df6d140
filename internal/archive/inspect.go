package archive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Inspector reads user data as cloud-init does. Nothing is corrected: what
// cloud-init or nodeadm would lose is reported.
type Inspector struct {
	*family.Inspection
	// Parts are those that something on the node reads, and Message the archive around them.
	Parts   []*Part
	Message mime.Archive
	// IsGated says that udgen's own lines keep kubelet from starting until the required scripts have succeeded.
	IsGated bool

	report *diag.Report
	source family.Source
}

// Leaves returns the parts of some user data, whatever is wrong with it.
func Leaves(source family.Source) []*mime.Part {
	leaves, _ := (&Inspector{report: new(diag.Report), source: source}).leaves()
	return leaves
}

// NewInspector reads and checks the parts, as a node of the family would.
func NewInspector(r *diag.Report, source family.Source, f *family.Family) *Inspector {
	i := &Inspector{Inspection: &family.Inspection{Family: f}, report: r, source: source}
	var leaves []*mime.Part
	leaves, i.Message = i.leaves()
	for position, leaf := range leaves {
		p := &Part{Part: leaf, document: position, name: cloudinit.ScriptName(leaf.Filename(), position+1)}
		if i.admit(p, source.Kind == family.KindMIME) {
			i.Parts = append(i.Parts, p)
		}
	}
	i.takeSetup()

	hasPostBootstrap := f.HasNodeadm && textOfParts(i.Parts).has(postDirectory)
	scriptCheck{family: f, parts: i.Parts, hasPostBootstrap: hasPostBootstrap}.checkParts(r)
	return i
}

func (i *Inspector) leaves() ([]*mime.Part, mime.Archive) {
	content, found := i.source.Text, i.source.Kind
	if found != family.KindMIME {
		single := &mime.Part{Body: content, At: i.source.At, BodyAt: i.source.At}
		if found == family.KindNodeConfig {
			single.Type = nodeconfig.MediaType
		}
		return []*mime.Part{single}, mime.Archive{}
	}
	message, skipped := text.SkipBlank(content)
	archive, _ := mime.Read(i.report, i.source.At.At(skipped+1, 0), message)
	if message != content {
		i.report.Errorf(i.source.At, diag.MIMEInvalid, "white space before the headers hides the archive, so none of its parts is read").
			Hint("make MIME-Version the very first line")
	} else if !archive.HasVersion && slices.ContainsFunc(archive.Parts, func(p *mime.Part) bool { return p.Type != nodeconfig.MediaType }) {
		i.report.Errorf(i.source.At, diag.MIMEInvalid, "without a MIME-Version header, cloud-init runs none of the parts").
			Hint("add MIME-Version: 1.0")
	}
	if !unpackParts(i.report, archive.Parts) {
		return nil, archive
	}
	return archive.Parts, archive
}

// admit types a part as cloud-init does, and reports whether anything reads it.
func (i *Inspector) admit(p *Part, inArchive bool) bool {
	if strings.TrimSpace(p.Body) == "" {
		return false
	}
	marked := cloudinit.Sniff(p.Body)
	if p.Type == "" || p.Type == "text/plain" || (p.Type == cloudinit.Script && i.Family.HasNodeadm && marked != "") {
		p.Type = marked
	}
	if first, _, _ := strings.Cut(p.Body, "\n"); strings.HasSuffix(first, "\r") {
		p.Body = text.Decode(p.Body)
	}
	if i.Family.HasNodeadm && !p.Nested && !p.HasValidContentType() {
		i.report.Errorf(p.At, diag.MIMEInvalid, "nodeadm stops at a Content-Type that it cannot parse").
			Hint("write it as type/subtype; name=\"value\"")
	}
	switch {
	case p.Type == nodeconfig.MediaType:
		return true
	case marked == "" && nodeconfig.Is(p.Body):
		i.report.Warnf(p.At, diag.NodeConfigLost, "nodeadm skips a NodeConfig whose part has another type").
			Hint("set Content-Type: %s", nodeconfig.MediaType)
	case !cloudinit.IsPeriodic(p.Type) && !slices.Contains(cloudinit.Known(), p.Type):
		i.report.Warnf(p.At, diag.PartIgnored, "cloud-init skips this: neither its type nor its first line says what it is").
			Hint("start a script with #!, and a cloud-config with #cloud-config")
	case p.Type == cloudinit.Script && !strings.HasPrefix(p.Body, "#!"):
		i.report.Errorf(p.BodyAt, diag.ShebangMissing, "this script cannot be executed, as its first bytes are not #!").
			Hint("make #!/bin/bash its very first line")
		return true
	default:
		if offset := cloudinit.FirstMangled(p.Body); offset >= 0 && inArchive && !p.BodyAt.Pinned {
			i.report.Warnf(p.BodyAt.At(text.Position(p.Body, offset)), diag.Encoding,
				"cloud-init mangles characters outside ASCII in a plain part").
				Hint("give the part Content-Transfer-Encoding: base64")
		}
		return true
	}
	return false
}

// runningOrder lists what cloud-init runs, with runcmd as a part of its own.
func (i *Inspector) runningOrder(parts []*Part) []*Part {
	var configs, running []*Part
	for _, p := range parts {
		switch {
		case p.config != nil:
			configs = append(configs, p)
		case p.Type == cloudinit.Boothook || p.runsAsScript() || cloudinit.IsPeriodic(p.Type):
			running = append(running, p)
		case p.Type != nodeconfig.MediaType:
			i.Rest = append(i.Rest, family.Rest{ContentType: p.Type, Content: p.Body})
		}
	}
	if commands := i.readCloudConfigs(configs); commands != nil {
		running = append(running, commands)
	}
	isSorted := func(p *Part) bool { return p.runsAsScript() || p.Type == cloudinit.Config }
	phase := func(p *Part) int {
		switch {
		case p.Type == cloudinit.Boothook:
			return 0
		case !isSorted(p):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(running, func(a, b *Part) int {
		if !isSorted(a) || !isSorted(b) {
			return phase(a) - phase(b)
		}
		return cmp.Compare(a.name, b.name)
	})
	kept := running[:0]
	for n, p := range running {
		if n+1 < len(running) && isSorted(p) && running[n+1].name == p.name {
			i.report.Warnf(p.At, diag.PartIgnored, "a later script is also saved as %q, and overwrites this one", p.name).
				Hint("give each a filename of its own")
			continue
		}
		kept = append(kept, p)
	}
	return kept
}

func (i *Inspector) readCloudConfigs(configs []*Part) *Part {
	if len(configs) == 0 {
		return nil
	}
	merged, _ := mergeArchive(i.report, configs)
	content := configs[0].Body
	if len(configs) > 1 {
		var b strings.Builder
		b.WriteString("#cloud-config\n")
		merged.YAML(&b)
		content = b.String()
	}
	i.Rest = append(i.Rest, family.Rest{ContentType: cloudinit.Config, Content: content})
	commands := merged.Get(cloudinit.RunCommands)
	if !commands.Is(tree.List) || len(commands.Children) == 0 {
		return nil
	}
	holder := configs[slices.IndexFunc(configs, func(p *Part) bool { return p.config.Get(cloudinit.RunCommands) != nil })]
	at := holder.config.Get(cloudinit.RunCommands).In(holder.BodyAt).Pin()
	script, _ := cloudinit.CommandScript(commands)
	return &Part{
		Part: &mime.Part{Type: cloudinit.Config, Body: script, At: at, BodyAt: at}, document: holder.document, name: cloudinit.RunCommands,
	}
}

// ScriptReader is what only a family knows of the shell scripts in its user data.
type ScriptReader interface {
	// ReadCall takes a call of BootstrapScript, and reports whether it bootstraps the node.
	ReadCall(call shell.Call) bool
	// WithoutPostScripts takes off the lines with which udgen runs these postBootstrap scripts.
	WithoutPostScripts(script *shell.Script, contents []string) (rest string, found bool)
}

// ReadScripts lists the scripts in running order.
func (i *Inspector) ReadScripts(own ScriptReader) {
	var post []family.Script
	var stage family.Stage = family.BeforeBootstrap
	bootstrapPosition, written := 0, writtenFiles(i.Parts)
	for _, p := range i.runningOrder(i.Parts) {
		script := family.Script{Name: p.name, Stage: stage, Type: p.Type, Content: p.Body, Line: p.BodyAt.Line, Required: p.required != nil}
		if stage == family.AfterBootstrap && p.document < bootstrapPosition {
			i.report.Warnf(p.At, diag.ScriptOrder, "this comes before the bootstrap but runs after it: "+
				"cloud-init sorts scripts by name, and its name is %q", p.name).
				Hint("give it a filename that starts with a digit; move runcmd to a script")
		}
		code, at := boothookCode(p.Part)
		if !strings.HasPrefix(code, "#!") || !shell.IsShell(code) {
			i.Scripts = append(i.Scripts, script)
			continue
		}
		parsed := shell.Parse(new(diag.Report), at, code) // checkParts has reported its findings
		for _, call := range written.calls(parsed, "bootstrap.sh") {
			if IsBootstrap(call) && own.ReadCall(call) {
				script.Stage, stage, bootstrapPosition = family.Bootstrap, family.AfterBootstrap, p.document
			}
		}
		rest, after := splitPostScripts(parsed, own)
		if rest != "" {
			script.Content = strings.TrimSuffix(script.Content, code) + rest
			i.Scripts = append(i.Scripts, script)
		}
		if script.Stage == family.Bootstrap {
			i.Scripts = append(i.Scripts, after...)
		} else {
			post = append(post, after...)
		}
	}
	i.Scripts = append(i.Scripts, post...)
}

func splitPostScripts(parsed *shell.Script, own ScriptReader) (rest string, after []family.Script) {
	var contents []string
	for _, file := range installedPostScripts(parsed) {
		contents = append(contents, file.Content)
		after = append(after, family.Script{
			Name: file.Path, Stage: family.AfterBootstrap, Type: cloudinit.Script, Content: file.Content, Line: file.At.Line,
		})
	}
	if len(contents) == 0 {
		return parsed.Source, nil
	}
	if rest, found := own.WithoutPostScripts(parsed, contents); found {
		return rest, after
	}
	return parsed.Source, nil
}
