package windows

import (
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/format/tree"
)

// Recognizes implements family.Codec.
func (Codec) Recognizes(source family.Source) bool {
	return source.Kind == family.KindTagged || source.Kind == family.KindLaunchYAML
}

// Inspect cannot tell the releases of Windows apart, and names the usual one.
func (Codec) Inspect(r *diag.Report, source family.Source) *family.Inspection {
	i := inspector{&family.Inspection{Family: family.Of(family.Windows2022)}, r, source}
	if source.Kind == family.KindLaunchYAML {
		i.readLaunchTasks(source.Text)
	} else {
		i.readTags(source.Text)
	}
	return i.Inspection
}

type inspector struct {
	*family.Inspection
	report *diag.Report
	source family.Source
}

func newScript(name string, stage family.Stage, language, code string, line int) family.Script {
	return family.Script{Name: name, Stage: stage, Type: language, Content: code, Line: line}
}

func (i inspector) readTags(content string) {
	var blocks []powershell.Tag
	for _, tag := range powershell.ReadTags(i.report, i.source.At, content) {
		if tag.Name == powershell.TagPowerShell {
			blocks = append(blocks, tag)
			continue
		}
		checkSibling(i.report, i.source.Image, tag)
		if code, at := tag.Code(); tag.Name == powershell.TagBatch { // which always runs first
			i.Scripts = append(i.Scripts, newScript(tag.Name, family.BeforeBootstrap, "batch", code, at.Line))
		} else {
			i.Rest = append(i.Rest, family.Rest{ContentType: "text/xml", Content: tag.String() + "\n"})
		}
	}
	if len(blocks) > 1 {
		i.report.Warnf(blocks[1].At, diag.PowerShellInvalid, "with two <powershell> blocks, EC2Launch v1 runs neither").Hint("join them")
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

func (i inspector) readLaunchTasks(content string) {
	documents, _ := tree.ParseYAML(i.report, i.source.At, content, tree.Dialect{})
	for _, document := range documents {
		for _, task := range document.Get("tasks").Items() {
			for _, input := range task.Get("inputs").Items() {
				if code := input.Get("content"); input.Get("type").String() == "powershell" {
					i.readPowerShell(code.In(i.source.At).At(2, 0), code.String())
				} else if code != nil {
					i.Scripts = append(i.Scripts,
						newScript(powershell.TagBatch, i.Stage(), "batch", code.String(), code.In(i.source.At).Line))
				}
			}
		}
	}
}

func (i inspector) readPowerShell(at diag.Place, code string) {
	script := newScript(powershell.TagPowerShell, i.Stage(), powershell.TagPowerShell, code, at.Line)
	parsed := powershell.Parse(i.report, at, code)
	for _, call := range parsed.Calls {
		if !i.IsFirstCall(i.report, call.At, call.Alone) {
			continue
		}
		script.Stage = family.Bootstrap
		i.readCall(call)
		if restart := parsed.Restart; restart != nil && restart.At.Line < call.At.Line {
			i.report.Errorf(restart.At, diag.BootstrapUnreachable, "%s runs before the bootstrap, and user data runs only once",
				restart.Name).
				Hint("move it after the call")
		}
		if stop := parsed.Stop; stop != nil && stop.At.Line < call.At.Line {
			i.report.Errorf(stop.At, diag.BootstrapUnreachable, "this top-level %s ends the script before the bootstrap", stop.Name).
				Hint("remove it")
		}
	}
	head, tail, hasPost := strings.Cut(code, "\n"+gate+postOpen)
	tail, closed := strings.CutSuffix(tail+"\n", postClose)
	if !hasPost || !closed {
		i.Scripts = append(i.Scripts, script)
		return
	}
	script.Content = head
	i.Scripts = append(i.Scripts, script)
	line := at.Line + strings.Count(head, "\n") + 3
	for post := range strings.SplitSeq(tail, postClose+postOpen) {
		i.Scripts = append(i.Scripts, newScript("post-bootstrap", family.AfterBootstrap, powershell.TagPowerShell, post, line))
		line += strings.Count(post, "\n") + 3
	}
}

func (i inspector) readCall(call powershell.Call) {
	values, passed := map[string]string{}, map[string]bool{}
	for n := 0; n < len(call.Args); n++ {
		argument := call.Args[n]
		if !argument.IsName {
			if values["-EKSClusterName"] == "" {
				values["-EKSClusterName"] = argument.Text
			} else {
				i.BootstrapArgs = append(i.BootstrapArgs, argument.Text)
			}
			continue
		}
		pair := []string{options.Canonical("-" + argument.Text)}
		if passed[pair[0]] {
			i.report.Errorf(call.At, diag.BootstrapArg, "PowerShell refuses a second %s, so the bootstrap does not run", pair[0]).
				Hint("join the two")
		}
		passed[pair[0]] = true
		if n+1 < len(call.Args) && !call.Args[n+1].IsName && !options.IsSwitch(pair[0]) {
			n++
			pair, values[pair[0]] = append(pair, call.Args[n].Text), call.Args[n].Text
		}
		setting, known := options.Settings[pair[0]]
		if !known {
			i.report.Warnf(call.At, diag.BootstrapArg, "udgen does not know the parameter %s, and the bootstrap stops at one that it lacks",
				diag.Short(pair[0])).
				Hint("%s", options.Suggest(pair[0], "check it against the script"))
		}
		if setting == "" {
			i.BootstrapArgs = append(i.BootstrapArgs, pair...)
		}
	}
	i.DeclareCall(i.report, family.Call{
		At: call.At, Name: values["-EKSClusterName"], Endpoint: values["-APIServerEndpoint"], CA: values["-Base64ClusterCA"],
		CIDR: values["-ServiceCIDR"], DNS: values["-DNSClusterIP"], KubeletArgs: values["-KubeletExtraArgs"],
	})
}
