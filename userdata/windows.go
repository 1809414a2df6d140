package userdata

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/powershell"
	"github.com/udgen/udgen/internal/text"
)

const snatOption = "-ExcludedSnatCIDRs"

// windowsOptions are the parameters of Start-EKSBootstrap.ps1, each with the
// setting that udgen writes it from, if there is one.
var windowsOptions = map[string]string{
	"-EKSClusterName": "cluster.name", "-APIServerEndpoint": "cluster.endpoint", "-Base64ClusterCA": "cluster.certificateAuthority",
	"-KubeletExtraArgs": "kubeletFlags", "-DNSClusterIP": "cluster.dns", "-ServiceCIDR": "cluster.serviceCIDR",
	"-KubeProxyExtraArgs": "", snatOption: "", "-ContainerRuntime": "", "-Endpoint": "",
}

const (
	windowsCall = `[string]$EKSBootstrapScriptFile = "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1"` + "\n& $EKSBootstrapScriptFile"
	windowsGate = "if (-not $?) { exit 1 }\n"
	// Each later script is a block of its own, in which param and return still work.
	windowsPostOpen, windowsPostClose = ". { # udgen: post-bootstrap\n", "\n} # udgen: end\n"
)

// windows writes one PowerShell block that ends in a call of the bootstrap script.
type windows struct {
	scripts  []string
	siblings []powershell.Tag
}

func (e *windows) read(j *job) {
	for _, d := range j.documents("userData", j.UserData) {
		for _, script := range e.blocks(j, d) {
			e.check(j, script, len(e.scripts) == 0, false)
			e.scripts = append(e.scripts, script.text)
		}
	}
}

// blocks returns a document's PowerShell, and keeps its other tags.
func (e *windows) blocks(j *job, d document) []document {
	switch found := formatOf(d.text); {
	case found == formatUnmarked, strings.HasPrefix(d.text, "#!") && strings.Contains(diag.Line(d.text, 1), "pwsh"):
		return []document{d}
	case found != formatTagged:
		wrongFormat(&j.Report, d.at, j.Family, found)
		return nil
	}
	if j.Target == Karpenter {
		j.karpenterLoses(d.at, "puts these tags inside a <powershell> block of its own, and the bootstrap never runs", "give the bare PowerShell, without tags")
	}
	var blocks []document
	for _, tag := range powershell.ReadTags(&j.Report, d.at, d.text) {
		if tag.Name != powershell.TagPowerShell {
			e.addSibling(j, tag)
		} else if code, at := tag.Code(); strings.TrimSpace(code) != "" {
			blocks = append(blocks, document{text: code, at: at})
		}
	}
	return blocks
}

func (e *windows) addSibling(j *job, tag powershell.Tag) {
	checkSibling(&j.Report, j.Family, tag)
	switch i := slices.IndexFunc(e.siblings, func(other powershell.Tag) bool { return other.Name == tag.Name }); {
	case i < 0:
		e.siblings = append(e.siblings, tag)
	case tag.Name == powershell.TagBatch && len(e.siblings[i].Body) < MaxSize:
		e.siblings[i].Body = text.EndLine(e.siblings[i].Body) + strings.TrimPrefix(tag.Body, "\n")
	case tag.Name == powershell.TagBatch || e.siblings[i].Body != tag.Body:
		j.Errorf(tag.At, diag.PowerShellInvalid, "<%s> has another value at %s", tag.Name, e.siblings[i].At).Hint("remove one of the two")
	}
}

func checkSibling(r *diag.Report, family Family, tag powershell.Tag) {
	powershell.CheckNoTags(r, tag.At, tag.Body)
	switch {
	case tag.Name == powershell.TagPersist && strings.EqualFold(strings.TrimSpace(tag.Body), "true"):
		r.Warnf(tag.At, diag.PowerShellPersist, "with <persist>, the bootstrap runs again at each boot").Hint("remove the tag, and use a scheduled task for what must repeat")
	case tag.Name == "detach" && family == Windows2019:
		r.Warnf(tag.At, diag.PartIgnored, "the launch agent of Windows2019 ignores <detach>").Hint("remove the tag")
	}
}

func (*windows) check(j *job, d document, isFirst, isPost bool) {
	powershell.CheckNoTags(&j.Report, d.at, d.text)
	script := powershell.Parse(&j.Report, d.at, d.text)
	for _, call := range script.Calls {
		j.Errorf(call.At, diag.BootstrapCalled, "this script calls %s itself, so the node would register without the generated taints and labels", powershell.BootstrapName).
			Hint("remove the call and use bootstrapArgs, kubeletFlags and postBootstrap; udgen convert does that")
	}
	if stop := script.Stop; stop != nil && !isPost {
		j.Errorf(stop.At, diag.BootstrapUnreachable, "this top-level %s ends the script, so the bootstrap would never run", stop.Name).Hint("remove it")
	}
	if restart := script.Restart; restart != nil && !isPost {
		j.Warnf(restart.At, diag.BootstrapUnreachable, "%s runs before the bootstrap, and user data runs only once", restart.Name).Hint("move it to postBootstrap")
	}
	if preamble := script.Preamble; preamble != nil && !isFirst && (!isPost || strings.EqualFold(preamble.Name, "using")) {
		j.Errorf(preamble.At, diag.PowerShellInvalid, "%s must stand at the top of a script, and all the files become one", preamble.Name).Hint("move it to the first file")
	}
	if !text.IsASCII(d.text) {
		offset := strings.IndexFunc(d.text, func(c rune) bool { return c > '~' })
		j.Notef(d.at.At(text.Position(d.text, offset)), diag.Encoding, "EC2Launch may read characters outside ASCII in another encoding").Hint("write one that matters as [char]0x00e9")
	}
}

func (e *windows) write(j *job) string {
	var b strings.Builder
	args := j.commandLine(true).String()
	size := 400 + len(j.cluster.ca.value) + len(args)
	for _, script := range e.scripts {
		size += len(script)
	}
	b.Grow(size)
	b.WriteString("<powershell>\n")
	for _, script := range e.scripts {
		b.WriteString(script)
		b.WriteByte('\n')
	}
	if j.Target != EKSFragment {
		e.call(j, &b, args)
		e.post(j, &b)
	} else if j.refuseInFragment(); len(e.scripts)+len(e.siblings) == 0 {
		return ""
	}
	b.WriteString("</powershell>")
	for _, tag := range e.siblings {
		b.WriteString("\n" + tag.String())
	}
	return b.String()
}

func (*windows) call(j *job, b *strings.Builder, args string) {
	parameter := func(name, value string, at diag.Place) {
		if tag, offset, _ := powershell.FindTag(value); offset >= 0 {
			j.Errorf(at, diag.PowerShellInvalid, "EC2Launch would act on the %s tag inside the value of %s", tag, name).Hint("remove the tag")
		}
		items := []string{value}
		if name == snatOption && strings.Trim(value, ", ") != "" { // an array
			items = strings.Fields(strings.ReplaceAll(value, ",", " "))
		}
		b.WriteString(" " + name + " ")
		for i, item := range items {
			if i > 0 {
				b.WriteByte(',')
			}
			powershell.WriteQuoted(b, item)
		}
	}
	c := j.cluster
	b.WriteString(windowsCall)
	parameter("-EKSClusterName", c.name.value, c.name.at)
	parameter("-APIServerEndpoint", c.endpoint.value, c.endpoint.at)
	parameter("-Base64ClusterCA", c.ca.value, c.ca.at)
	if args != "" {
		parameter("-KubeletExtraArgs", args, diag.Setting("kubeletFlags"))
	}
	if dns := j.dnsAddresses(); len(dns) > 1 {
		j.unsupported(diag.Setting("cluster", "dns"), "more than one DNS address").Hint("keep the first")
	} else if len(dns) == 1 {
		parameter("-DNSClusterIP", dns[0], c.cidr.at)
	}
	if c.network.IsValid() {
		parameter("-ServiceCIDR", c.network.String(), c.cidr.at)
	}
	var passed []string
	for _, argument := range j.bootstrapArguments(windowsOptions, "-") {
		if _, known := windowsOptions[argument.name]; slices.Contains(passed, argument.name) {
			j.Errorf(argument.at, diag.BootstrapArg, "PowerShell refuses a second %s", argument.name).Hint("give it once")
		} else if !known && argument.value == "" {
			b.WriteString(" " + argument.name) // a switch
		} else {
			parameter(argument.name, argument.value, argument.at)
		}
		passed = append(passed, argument.name)
	}
	b.WriteByte('\n')
}

func (e *windows) post(j *job, b *strings.Builder) {
	gate := windowsGate
	for _, d := range j.documents("postBootstrap", j.PostBootstrap) {
		for _, script := range e.blocks(j, d) {
			e.check(j, script, false, true)
			b.WriteString(gate + windowsPostOpen + script.text + windowsPostClose)
			gate = ""
		}
	}
}
