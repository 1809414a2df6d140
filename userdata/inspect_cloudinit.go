package userdata

import (
	"cmp"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/cloudinit"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/mime"
	"github.com/udgen/udgen/internal/nodeconfig"
	"github.com/udgen/udgen/internal/shell"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/tree"
)

// readCloudInit reads user data for AL2 or AL2023. Nothing is mended: what
// cloud-init or nodeadm would lose is reported.
func (i *inspector) readCloudInit(content string, found format) {
	leaves, archive := i.leavesOf(content, found)
	switch {
	case slices.ContainsFunc(leaves, func(p *mime.Part) bool { return p.Type == nodeconfig.MediaType }) || i.image == AL2023:
		i.use(AL2023)
	case i.image == AL2:
		i.use(AL2)
	}
	var parts []*part
	for position, leaf := range leaves {
		p := &part{Part: leaf, document: position, name: cloudinit.ScriptName(leaf.Filename(), position+1)}
		if i.admit(p, found == formatMIME) {
			p.config = checkPart(&i.Report, i.Family, p.Part, false)
			parts = append(parts, p)
		}
	}
	if i.Family == AL2023 {
		i.readNodeConfigs(parts, archive)
	}
	i.readScripts(i.runningOrder(parts))
}

func (i *inspector) leavesOf(content string, found format) ([]*mime.Part, mime.Archive) {
	if found != formatMIME {
		single := &mime.Part{Body: content, At: i.at, BodyAt: i.at}
		if found == formatNodeConfig {
			single.Type = nodeconfig.MediaType
		}
		return []*mime.Part{single}, mime.Archive{}
	}
	message, skipped := text.SkipBlank(content)
	archive, _ := mime.Read(&i.Report, i.at.At(skipped+1, 0), message)
	if message != content {
		i.Errorf(i.at, diag.MIMEInvalid, "white space before the headers hides the archive, so none of its parts is read").Hint("make MIME-Version the very first line")
	} else if !archive.HasVersion && slices.ContainsFunc(archive.Parts, func(p *mime.Part) bool { return p.Type != nodeconfig.MediaType }) {
		i.Errorf(i.at, diag.MIMEInvalid, "without a MIME-Version header, cloud-init runs none of the parts").Hint("add MIME-Version: 1.0")
	}
	if !unpackParts(&i.Report, archive.Parts) {
		return nil, archive
	}
	return archive.Parts, archive
}

// admit types a part as cloud-init does, and reports whether anything reads it.
func (i *inspector) admit(p *part, inArchive bool) bool {
	if strings.TrimSpace(p.Body) == "" {
		return false
	}
	marked := cloudinit.Sniff(p.Body)
	if p.Type == "" || p.Type == "text/plain" || (p.Type == cloudinit.Script && i.Family == AL2023 && marked != "") {
		p.Type = marked
	}
	if first, _, _ := strings.Cut(p.Body, "\n"); strings.HasSuffix(first, "\r") {
		p.Body = text.Decode(p.Body)
	}
	if i.Family == AL2023 && !p.Nested && !p.HasValidContentType() {
		i.Errorf(p.At, diag.MIMEInvalid, "nodeadm stops at a Content-Type that it cannot parse").Hint("write it as type/subtype; name=\"value\"")
	}
	switch {
	case p.Type == nodeconfig.MediaType:
		return true
	case marked == "" && nodeconfig.Is(p.Body):
		i.Warnf(p.At, diag.NodeConfigLost, "nodeadm passes over a NodeConfig whose part has another type").Hint("set Content-Type: %s", nodeconfig.MediaType)
	case !cloudinit.IsPeriodic(p.Type) && !slices.Contains(cloudinit.Known(), p.Type):
		i.Warnf(p.At, diag.PartIgnored, "cloud-init skips this: neither its type nor its first line says what it is").Hint("start a script with #!, and a cloud-config with #cloud-config")
	case p.Type == cloudinit.Script && !strings.HasPrefix(p.Body, "#!"):
		i.Errorf(p.BodyAt, diag.ShebangMissing, "this script cannot be executed, as its first bytes are not #!").Hint("make #!/bin/bash its very first line")
		return true
	default:
		if offset := strings.IndexFunc(p.Body, func(c rune) bool { return c > 0x7f }); offset >= 0 && inArchive && !p.BodyAt.Pinned {
			i.Warnf(p.BodyAt.At(text.Position(p.Body, offset)), diag.Encoding, "cloud-init mangles characters outside ASCII in a plain part").
				Hint("give the part Content-Transfer-Encoding: base64")
		}
		return true
	}
	return false
}

func (i *inspector) readNodeConfigs(parts []*part, archive mime.Archive) {
	if archive.Unclosed != nil && !archive.EndsOpen {
		i.Errorf(*archive.Unclosed, diag.MIMEInvalid, "nodeadm stops at an archive with no closing boundary").Hint("end it with the boundary followed by --")
	}
	var configs []*nodeconfig.Config
	for _, p := range parts {
		if p.Type != nodeconfig.MediaType {
			continue
		}
		if p.Nested {
			i.Warnf(p.At, diag.NodeConfigLost, "nodeadm does not look inside a nested archive, so this NodeConfig is lost").Hint("move it to the outer archive")
			continue
		}
		chunks := nodeconfig.Split(p.Body)
		if len(chunks) == 0 {
			continue
		}
		if len(chunks) > 1 {
			i.Warnf(p.BodyAt.At(chunks[1].Line, 1), diag.NodeConfigLost, "nodeadm reads only the first YAML document of a part, so this one is lost").Hint("give each document a part of its own")
		}
		if config := nodeconfig.Read(&i.Report, p.BodyAt.At(chunks[0].Line, 0), chunks[0].Text); config != nil {
			if configs = append(configs, config); config.SetsTaints {
				i.replaceTaints(config.Taints, "a later registerWithTaints replaces the list")
			}
		}
	}
	if rest := i.mergeNodeConfigs(configs); len(rest.Children) > 0 {
		i.node.Rest = append(i.node.Rest, Part{ContentType: nodeconfig.MediaType, Content: nodeconfig.Write("", rest)})
	}
	i.node.InstanceStore = storeOf(i.own.store.value)
	i.requireCluster(true)
}

// runningOrder lists what cloud-init runs, with runcmd as a part of its own.
func (i *inspector) runningOrder(parts []*part) []*part {
	var configs, running []*part
	for _, p := range parts {
		switch {
		case p.config != nil:
			configs = append(configs, p)
		case p.Type == cloudinit.Boothook || p.runsAsScript() || cloudinit.IsPeriodic(p.Type):
			running = append(running, p)
		case p.Type != nodeconfig.MediaType:
			i.node.Rest = append(i.node.Rest, Part{ContentType: p.Type, Content: p.Body})
		}
	}
	if commands := i.readCloudConfigs(configs); commands != nil {
		running = append(running, commands)
	}
	isSorted := func(p *part) bool { return p.runsAsScript() || p.Type == cloudinit.Config }
	phase := func(p *part) int {
		switch {
		case p.Type == cloudinit.Boothook:
			return 0
		case !isSorted(p):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(running, func(a, b *part) int {
		if !isSorted(a) || !isSorted(b) {
			return phase(a) - phase(b)
		}
		return cmp.Compare(a.name, b.name)
	})
	kept := running[:0]
	for n, p := range running {
		if n+1 < len(running) && isSorted(p) && running[n+1].name == p.name {
			i.Warnf(p.At, diag.PartIgnored, "a later script is also saved as %q, and overwrites this one", p.name).Hint("give each a filename of its own")
			continue
		}
		kept = append(kept, p)
	}
	return kept
}

func (i *inspector) readCloudConfigs(configs []*part) *part {
	if len(configs) == 0 {
		return nil
	}
	merged, _ := mergeArchive(&i.Report, configs)
	content := configs[0].Body
	if len(configs) > 1 {
		var b strings.Builder
		b.WriteString("#cloud-config\n")
		merged.YAML(&b)
		content = b.String()
	}
	i.node.Rest = append(i.node.Rest, Part{ContentType: cloudinit.Config, Content: content})
	commands := merged.Get(cloudinit.RunCommands)
	if !commands.Is(tree.List) || len(commands.Children) == 0 {
		return nil
	}
	holder := configs[slices.IndexFunc(configs, func(p *part) bool { return p.config.Get(cloudinit.RunCommands) != nil })]
	at := holder.config.Get(cloudinit.RunCommands).In(holder.BodyAt).Pin()
	script, _ := cloudinit.CommandScript(commands)
	return &part{Part: &mime.Part{Type: cloudinit.Config, Body: script, At: at, BodyAt: at}, document: holder.document, name: cloudinit.RunCommands}
}

func (i *inspector) readScripts(running []*part) {
	var post []Script
	stage, bootstrapPosition := BeforeBootstrap, 0
	for _, p := range running {
		script := Script{Name: p.name, Stage: stage, Type: p.Type, Content: p.Body, Line: p.BodyAt.Line}
		if stage == AfterBootstrap && p.document < bootstrapPosition {
			i.Warnf(p.At, diag.ScriptOrder, "this stands before the bootstrap but runs after it: cloud-init sorts scripts by name, and its name is %q", p.name).
				Hint("give it a filename that starts with a digit; move runcmd to a script")
		}
		code, at := boothookCode(p.Part)
		if !strings.HasPrefix(code, "#!") || !shell.IsShell(code) {
			i.node.Scripts = append(i.node.Scripts, script)
			continue
		}
		parsed := shell.Parse(new(diag.Report), at, code) // checkPart has reported its faults
		for _, call := range parsed.Calls("bootstrap.sh") {
			if isBootstrap(call) && i.Family != AL2023 && i.readBootstrapCall(call) {
				script.Stage, stage, bootstrapPosition = Bootstrap, AfterBootstrap, p.document
			}
		}
		rest, after := i.splitPostScripts(parsed)
		if rest != "" {
			script.Content = strings.TrimSuffix(script.Content, code) + rest
			i.node.Scripts = append(i.node.Scripts, script)
		}
		if script.Stage == Bootstrap {
			i.node.Scripts = append(i.node.Scripts, after...)
		} else {
			post = append(post, after...)
		}
	}
	i.node.Scripts = append(i.node.Scripts, post...)
}

// splitPostScripts takes udgen's own postBootstrap wrapping off a script.
func (i *inspector) splitPostScripts(parsed *shell.Script) (rest string, after []Script) {
	var contents []string
	for _, file := range parsed.WrittenFiles(postDirectory + "/") {
		contents = append(contents, file.Content)
		after = append(after, Script{file.Path, AfterBootstrap, cloudinit.Script, file.Content, parsed.At.At(file.Line, 0).Line})
	}
	if len(after) > 0 && parsed.Source == postUnitScript(contents) {
		return "", after
	}
	if len(after) > 0 && parsed.Source == strings.Replace(postUnitScript(contents), keepRequirements, "", 1) {
		i.Warnf(parsed.At, diag.Overridden, "starting this postBootstrap unit runs nodeadm-config again, which undoes edits to kubelet's and containerd's files").
			Hint("render the user data again with this release of udgen")
		return "", after
	}
	if rest, found := strings.CutSuffix(parsed.Source, postLines(contents)); found {
		return rest, after
	}
	return parsed.Source, nil
}
