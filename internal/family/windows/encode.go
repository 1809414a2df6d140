package windows

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/text"
)

type encoder struct {
	scripts     []string
	siblings    []powershell.Tag
	hasRequired bool
}

func (e *encoder) Read(r *diag.Report, input family.Input) family.Declared {
	for _, d := range input.Documents {
		blocks := e.blocks(r, input.Node, d)
		if d.Required {
			e.scripts = append(e.scripts, e.requiredLines(r, d, blocks))
			continue
		}
		for _, script := range blocks {
			checkScript(r, script, lo.Ternary(len(e.scripts) == 0, first, later))
			e.scripts = append(e.scripts, script.Text)
		}
	}
	return family.Declared{}
}

// blocks returns a document's PowerShell, and keeps its other tags.
func (e *encoder) blocks(r *diag.Report, node family.Node, d family.Document) []family.Document {
	switch found := family.KindOf(d.Text); {
	case found == family.KindUnmarked, strings.HasPrefix(d.Text, "#!") && strings.Contains(diag.Line(d.Text, 1), "pwsh"):
		return []family.Document{d}
	case found != family.KindTagged:
		node.Family.DoesNotRead(r, d.At, found)
		return nil
	}
	if node.Target == family.Karpenter {
		karpenter.Loses(r, d.At, "puts these tags inside a <powershell> block of its own, and the bootstrap never runs",
			"give the bare PowerShell, without tags")
	}
	var blocks []family.Document
	for _, tag := range powershell.ReadTags(r, d.At, d.Text) {
		if tag.Name != powershell.TagPowerShell {
			e.addSibling(r, node.Family, tag)
		} else if code, at := tag.Code(); strings.TrimSpace(code) != "" {
			blocks = append(blocks, family.Document{Text: code, At: at})
		}
	}
	return blocks
}

func (e *encoder) addSibling(r *diag.Report, f *family.Family, tag powershell.Tag) {
	checkSibling(r, f, tag)
	switch i := slices.IndexFunc(e.siblings, func(other powershell.Tag) bool { return other.Name == tag.Name }); {
	case i < 0:
		e.siblings = append(e.siblings, tag)
	case tag.Name == powershell.TagBatch && len(e.siblings[i].Body) < family.MaxSize:
		e.siblings[i].Body = text.EndLine(e.siblings[i].Body) + strings.TrimPrefix(tag.Body, "\n")
	case tag.Name == powershell.TagBatch || e.siblings[i].Body != tag.Body:
		r.Errorf(tag.At, diag.PowerShellInvalid, "<%s> has two values", tag.Name).
			See(e.siblings[i].At, "the other value").Hint("remove one of the two")
	}
}

// position is where a script stands in the one block that all of them become.
type position uint8

const (
	first position = iota
	later
	ownFile // a required script
	afterBootstrap
)

func checkScript(r *diag.Report, d family.Document, where position) {
	isFirst, isPost := where == first || where == ownFile, where == afterBootstrap
	powershell.CheckNoTags(r, d.At, d.Text)
	script := powershell.Parse(r, d.At, d.Text)
	for _, call := range script.Calls {
		r.Errorf(call.At, diag.BootstrapCalled,
			"this script calls %s itself, so the node would register without the generated taints and labels", powershell.BootstrapName).
			Hint("remove the call and use bootstrapArgs, kubeletFlags and postBootstrap; udgen convert does that")
	}
	if stop := script.Stop; stop != nil && !isPost && where != ownFile {
		r.Errorf(stop.At, diag.BootstrapUnreachable, "this top-level %s ends the script, so the bootstrap would never run", stop.Name).
			Hint("remove it")
	}
	if restart := script.Restart; restart != nil && !isPost {
		r.Errorf(restart.At, diag.BootstrapUnreachable, "%s runs before the bootstrap, and user data runs only once", restart.Name).
			Hint("move it to postBootstrap")
	}
	if preamble := script.Preamble; preamble != nil && !isFirst && (!isPost || strings.EqualFold(preamble.Name, "using")) {
		r.Errorf(preamble.At, diag.PowerShellInvalid, "%s must be at the top of a script, and all the files become one", preamble.Name).
			Hint("move it to the first file")
	}
	if !text.IsASCII(d.Text) {
		offset := text.FirstNonASCII(d.Text)
		r.Notef(d.At.At(text.Position(d.Text, offset)), diag.Encoding, "EC2Launch may read characters outside ASCII in another encoding").
			Hint("write one that matters as [char]0x00e9")
	}
}

func (e *encoder) Write(r *diag.Report, plan family.Plan) family.Output {
	var b strings.Builder
	b.WriteString("<powershell>\n")
	for _, script := range e.scripts {
		b.WriteString(script + "\n")
	}
	if plan.Target == family.EKSFragment {
		plan.RefuseInFragment(r)
		if len(e.scripts)+len(e.siblings) == 0 {
			return family.Output{}
		}
	} else {
		b.WriteString(metadataLines(plan.Setup.MetadataLabels) + bootstrapCall(r, plan) + "\n")
		b.WriteString(e.postBlocks(r, plan))
	}
	b.WriteString("</powershell>")
	for _, tag := range e.siblings {
		b.WriteString("\n" + tag.String())
	}
	return family.Output{Text: b.String()}
}

func refuseTagIn(r *diag.Report, parameter, value string, at diag.Place) {
	if tag, offset, _ := powershell.FindTag(value); offset >= 0 {
		r.Errorf(at, diag.PowerShellInvalid, "EC2Launch would act on the %s tag inside the value of %s", tag, parameter).
			Hint("remove the tag")
	}
}

func bootstrapCall(r *diag.Report, plan family.Plan) string {
	words := []string{callPrefix}
	parameter := func(name, value string, at diag.Place) {
		refuseTagIn(r, name, value, at)
		items := []string{value}
		if name == snatOption && strings.Trim(value, ", ") != "" { // an array
			items = strings.Fields(strings.ReplaceAll(value, ",", " "))
		}
		quoted := lo.Map(items, func(item string, _ int) string { return powershell.Quote(item) })
		words = append(words, name, strings.Join(quoted, ","))
	}
	cluster := plan.Cluster
	parameter("-EKSClusterName", cluster.Name.Text, cluster.Name.At)
	parameter("-APIServerEndpoint", cluster.Endpoint.Text, cluster.Endpoint.At)
	parameter("-Base64ClusterCA", cluster.CA.Text, cluster.CA.At)
	arguments, last := strings.Join(plan.KubeletArguments(r, true), " "), ""
	if len(plan.Setup.MetadataLabels) > 0 {
		refuseTagIn(r, "-KubeletExtraArgs", arguments, diag.Setting("kubeletFlags"))
		last = withLabels + powershell.Quote(arguments) + ")"
	} else if arguments != "" {
		parameter("-KubeletExtraArgs", arguments, diag.Setting("kubeletFlags"))
	}
	if dns := plan.DNSAddresses(); len(dns) > 1 {
		plan.Family.Unsupported(r, diag.Setting("cluster", "dns"), "more than one DNS address").Hint("keep the first")
	} else if len(dns) == 1 {
		parameter("-DNSClusterIP", dns[0], cluster.CIDR.At)
	}
	if cluster.Network.IsValid() {
		parameter("-ServiceCIDR", cluster.Network.String(), cluster.CIDR.At)
	}
	passed := map[string]bool{}
	for _, argument := range options.Pair(r, plan.BootstrapArgs) {
		switch {
		case passed[argument.Name]:
			r.Errorf(argument.At, diag.BootstrapArg, "PowerShell refuses a second %s", argument.Name).Hint("give it once")
		case (!options.Knows(argument.Name) || options.IsSwitch(argument.Name)) && argument.Value == "":
			words = append(words, argument.Name) // a switch
		default:
			parameter(argument.Name, argument.Value, argument.At)
		}
		passed[argument.Name] = true
	}
	return strings.Join(words, " ") + last
}

func (e *encoder) postBlocks(r *diag.Report, plan family.Plan) string {
	var blocks []string
	for _, d := range plan.PostBootstrap {
		for _, script := range e.blocks(r, plan.Node, d) {
			checkScript(r, script, afterBootstrap)
			blocks = append(blocks, postOpen+script.Text+postClose)
		}
	}
	if len(blocks) == 0 {
		return ""
	}
	return gate + strings.Join(blocks, "")
}
