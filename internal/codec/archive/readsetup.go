package archive

import (
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/shell"
)

// takeSetup takes udgen's own lines out of the parts, which leaves what the user gave.
func (i *Inspector) takeSetup() {
	h, position := findHook(i.Parts)
	if position < 0 {
		return
	}

	i.Setup = h.Setup
	i.IsGated = len(h.required) > 0
	i.Parts = slices.Delete(i.Parts, position, position+1)

	withoutOurs := strings.NewReplacer("\n"+GateScript+"\n", "\n\n", MetadataArguments, "")
	for _, p := range i.Parts {
		p.takeRequired(h.required)
		p.Body = withoutOurs.Replace(p.Body)
	}
}

// findHook gives the position -1 if udgen wrote none of the parts.
func findHook(parts []*Part) (h hook, position int) {
	for position, p := range parts {
		if p.Type != cloudinit.Boothook {
			continue
		}
		if h, isOurs := readHook(p.Body); isOurs {
			return h, position
		}
	}
	return hook{}, -1
}

// readHook is the reverse of script. It takes only a text that udgen would write, byte for byte.
func readHook(script string) (h hook, isOurs bool) {
	if !strings.HasPrefix(script, hookStart) {
		return h, false
	}

	for _, file := range parseAgain(finding.Place{}, script).WrittenFiles() {
		switch {
		case file.Path == proxyFile:
			h.Proxy = proxyIn(file.Content)
		case file.Path == caFile:
			h.CAs = family.SplitCAs(file.Content)
		case strings.HasPrefix(file.Path, mirrorFolder):
			h.Mirrors = append(h.Mirrors, mirrorIn(file))
		case file.Path == metadataScript:
			h.MetadataLabels = append(h.MetadataLabels, metadataLabelsIn(file.Content)...)
		case file.Path == labelsAdder:
			h.editsKubelet = true
		case file.Path == GateScript:
			h.required = requiredIn(file.Content)
		}
	}
	return h, h.script() == script
}

func proxyIn(variables string) family.Proxy {
	value := func(name string) string { return lo.FirstOrEmpty(linesAfter(variables, name+"=")) }
	return family.Proxy{HTTPS: value("HTTPS_PROXY"), HTTP: value("HTTP_PROXY"), NoProxy: strings.Split(value("NO_PROXY"), ",")}
}

func mirrorIn(hosts shell.File) family.Mirror {
	mirror := family.Mirror{Registry: path.Base(path.Dir(hosts.Path))}
	if mirror.Registry == anyRegistry {
		mirror.Registry = family.AnyRegistry
	}

	for _, rest := range linesAfter(hosts.Content, `[host."`) {
		mirror.URLs = append(mirror.URLs, strings.TrimSuffix(rest, `"]`))
	}
	return mirror
}

func metadataLabelsIn(script string) []family.MetadataLabel {
	return lo.Map(linesAfter(script, "label "), func(arguments string, _ int) family.MetadataLabel {
		key, metadataPath, _ := strings.Cut(arguments, " ")
		return family.MetadataLabel{Key: key, Path: metadataPath}
	})
}

// linesAfter has the rest of each line that starts with a prefix and goes on.
func linesAfter(content, prefix string) []string {
	var rests []string
	for line := range strings.SplitSeq(content, "\n") {
		if rest, found := strings.CutPrefix(line, prefix); found && rest != "" {
			rests = append(rests, rest)
		}
	}
	return rests
}
