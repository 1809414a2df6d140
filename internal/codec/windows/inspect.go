package windows

import (
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/format/tree"
)

// Recognizes implements family.Codec.
func (Codec) Recognizes(source family.Source) bool {
	return source.Kind == family.KindTagged || source.Kind == family.KindLaunchYAML
}

// Inspect cannot tell the releases of Windows apart, and names the usual one.
func (Codec) Inspect(r *finding.Report, source family.Source) *family.Inspection {
	i := inspector{Inspection: &family.Inspection{Family: family.Of(family.Windows2022)}, report: r, source: source}
	if source.Kind == family.KindLaunchYAML {
		i.readLaunchTasks()
	} else {
		i.readTags()
	}
	return i.Inspection
}

type inspector struct {
	*family.Inspection
	report *finding.Report
	source family.Source
}

func powerShellScript(stage family.Stage, code string, line int) family.Script {
	return family.Script{Name: powershell.TagPowerShell, Type: powershell.TagPowerShell, Stage: stage, Content: code, Line: line}
}

func batchScript(stage family.Stage, code string, line int) family.Script {
	return family.Script{Name: powershell.TagBatch, Type: "batch", Stage: stage, Content: code, Line: line}
}

// placeAfter is where the lines of code that start at a place have ended.
func placeAfter(at finding.Place, lines string) finding.Place {
	return at.At(strings.Count(lines, "\n")+1, 0)
}

func (i inspector) readTags() {
	var blocks []powershell.Tag
	for _, tag := range powershell.ReadTags(i.report, i.source.At, i.source.Text) {
		if tag.Name == powershell.TagPowerShell {
			blocks = append(blocks, tag)
		} else {
			i.readSibling(tag)
		}
	}

	if len(blocks) > 1 {
		i.report.Warnf(blocks[1].At, finding.PowerShellInvalid, "with two <powershell> blocks, EC2Launch v1 runs neither").
			Hint("join them into one block")
	}

	for _, block := range blocks {
		code, at := block.Code()
		powershell.CheckNoTags(i.report, at, code)

		at, code = i.readRequired(at, code)
		if code != "" {
			i.readPowerShell(at, i.takeMetadata(code))
		}
	}
}

func (i inspector) readSibling(tag powershell.Tag) {
	checkSibling(i.report, i.source.Image, tag)
	if tag.Name != powershell.TagBatch {
		i.Rest = append(i.Rest, family.Rest{ContentType: "text/xml", Content: tag.String() + "\n"})
		return
	}

	// A batch script runs first, wherever it stands.
	code, at := tag.Code()
	i.Scripts = append(i.Scripts, batchScript(family.BeforeBootstrap, code, at.Line))
}

// readLaunchTasks reads the YAML form of user data, which EC2Launch v2 takes.
func (i inspector) readLaunchTasks() {
	documents, _ := tree.ParseYAML(i.report, i.source.At, i.source.Text, tree.Dialect{})
	for _, document := range documents {
		for _, task := range document.Get("tasks").Items() {
			for _, input := range task.Get("inputs").Items() {
				i.readLaunchInput(input)
			}
		}
	}
}

func (i inspector) readLaunchInput(input *tree.Node) {
	content := input.Get("content")
	at := content.In(i.source.At)

	language := input.Get("type").String()
	i.report.Unchecked(at, language)
	if language == "powershell" {
		i.readPowerShell(at.At(2, 0), content.String())
	} else if content != nil {
		i.Scripts = append(i.Scripts, batchScript(i.Stage(), content.String(), at.Line))
	}
}

func (i inspector) readPowerShell(at finding.Place, code string) {
	stage := i.Stage()
	parsed := powershell.Parse(i.report, at, code)
	for _, call := range parsed.Calls {
		if i.IsFirstCall(i.report, call.At, call.Alone) {
			stage = family.Bootstrap
			i.readCall(call)
			i.checkIsReached(call, parsed)
		}
	}

	head, postScripts := cutPostScripts(code)
	i.Scripts = append(i.Scripts, powerShellScript(stage, head, at.Line))

	line := at.Line + strings.Count(head+"\n"+exitIfFailed+postOpen, "\n")
	for _, content := range postScripts {
		script := powerShellScript(family.AfterBootstrap, content, line)
		script.Name = "post-bootstrap"
		i.Scripts = append(i.Scripts, script)
		line += strings.Count(content+postClose+postOpen, "\n")
	}
}

// cutPostScripts is the reverse of postBlocks.
func cutPostScripts(code string) (head string, postScripts []string) {
	head, blocks, isOpened := strings.Cut(code, "\n"+exitIfFailed+postOpen)
	blocks, isClosed := strings.CutSuffix(blocks+"\n", postClose)
	if !isOpened || !isClosed {
		return code, nil
	}

	return head, strings.Split(blocks, postClose+postOpen)
}

func (i inspector) checkIsReached(call powershell.Call, script *powershell.Script) {
	if restart := script.Restart; restart != nil && restart.At.Line < call.At.Line {
		reportEarlyRestart(i.report, restart, "move it after the call")
	}

	if stop := script.Stop; stop != nil && stop.At.Line < call.At.Line {
		i.report.Errorf(stop.At, finding.BootstrapUnreachable, "this top-level %s ends the script before the bootstrap", stop.Name).
			Hint("remove it")
	}
}

// parameter is a name with its value. A switch has no value, and a positional argument has no name.
type parameter struct {
	name     string
	value    string
	hasValue bool
}

func parametersOf(call powershell.Call) []parameter {
	var parameters []parameter
	awaitsValue := false
	for _, argument := range call.Args {
		switch {
		case argument.IsName:
			name := options.Canonical("-" + argument.Text)
			parameters = append(parameters, parameter{name: name})
			awaitsValue = !options.IsSwitch(name)
		case awaitsValue:
			last := &parameters[len(parameters)-1]
			last.value = argument.Text
			last.hasValue = true
			awaitsValue = false
		default:
			parameters = append(parameters, parameter{value: argument.Text, hasValue: true})
		}
	}
	return parameters
}

func (i inspector) readCall(call powershell.Call) {
	parameters := parametersOf(call)
	i.checkNames(call.At, parameters)

	values := map[string]string{}
	for _, p := range parameters {
		if p.name == "" && values[nameOption] == "" {
			p.name = nameOption // the first positional argument
		}

		hasSetting := options.Settings[p.name] != ""
		if !hasSetting {
			i.BootstrapArgs = append(i.BootstrapArgs, p.words()...)
		} else if p.hasValue {
			values[p.name] = p.value
		}
	}

	i.DeclareCall(i.report, family.Call{
		At:          call.At,
		Name:        values[nameOption],
		Endpoint:    values[endpointOption],
		CA:          values[caOption],
		CIDR:        values[cidrOption],
		DNS:         values[dnsOption],
		KubeletArgs: values[kubeletOption],
	})
}

func (p parameter) words() []string {
	var words []string
	if p.name != "" {
		words = append(words, p.name)
	}
	if p.hasValue {
		words = append(words, p.value)
	}
	return words
}

func (i inspector) checkNames(at finding.Place, parameters []parameter) {
	passed := map[string]bool{}
	for _, p := range parameters {
		if p.name == "" || i.report.Unchecked(at, p.name) {
			continue
		}

		if passed[p.name] {
			i.report.Errorf(at, finding.BootstrapArg, "PowerShell refuses a second %s, so the bootstrap does not run", p.name).
				Hint("pass it once, with both values")
		}
		passed[p.name] = true

		if !options.Knows(p.name) {
			i.report.Warnf(at, finding.BootstrapArg,
				"udgen does not know the parameter %s; if the bootstrap script does not either, it fails", finding.Short(p.name)).
				Hint("%s", options.Suggest(p.name, "check it against the script"))
		}
	}
}
