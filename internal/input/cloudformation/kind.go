// Package cloudformation reads CloudFormation templates, CDK's output included. It turns their resources into those that the
// package judge checks.
package cloudformation

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/cloudformation/template"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// Kind is a template. It is parsed again here, since a manifest has lost its tags, and has had its ${NAME} filled in.
var Kind = load.Kind{
	IsOn: func(options load.Options) bool { return options.CloudFormation },
	// Only a file with a strong mark is an error if it does not parse. The weak one finds nested stacks and macros.
	Marks: []manifest.Mark{
		{Text: "AWS::", Weak: true},
		{Text: "AWS::EKS::Node"},
		{Text: "Launch", After: "AWS::"},
	},
	Claims: claims,
	Survey: readManifests,
}

// The types of resource that udgen reads.
const (
	nodegroup           = "AWS::EKS::Nodegroup"
	launchTemplate      = "AWS::EC2::LaunchTemplate"
	launchConfiguration = "AWS::AutoScaling::LaunchConfiguration"
	autoScalingGroup    = "AWS::AutoScaling::AutoScalingGroup"
	nestedStack         = "AWS::CloudFormation::Stack"
)

// evaluatedTypes are those whose properties are always worked out.
var evaluatedTypes = []string{nodegroup, launchTemplate, launchConfiguration, autoScalingGroup, nestedStack}

var typeOfResource = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bType["']?\s*:\s*["']?(AWS|AWSQS|Custom)::`)
})

// IsTemplate reports whether a decoded text looks like a template. It need not parse.
func IsTemplate(content string) bool {
	return strings.Contains(content, "Resources") && typeOfResource().MatchString(content)
}

func claims(d *manifest.Document) bool {
	if !template.Is(d.Root) {
		return d.APIVersion() == "" && strayGroup(d.Root) != nil
	}

	mayMatter := func(n *tree.Node) bool { return mayBearOnNodes(n.Get("Type").String()) }
	return d.File.Named || slices.ContainsFunc(d.Root.Get("Resources").Entries(), mayMatter)
}

// readManifests takes over the templates among the files that were parsed as manifests, and then reads the whole library.
func readManifests(run *load.Run, files []*manifest.File) {
	templates := &library{run: run, byIdentity: map[string]*file{}}
	for _, name := range run.Unparsed() {
		if !hasOwnExtension(name) {
			continue
		}
		if content, isReadable := readText(run, name); isReadable && IsTemplate(content) {
			templates.add(name, content)
		}
	}

	for _, file := range files {
		if !file.Mentions("::") {
			continue
		}

		written, _, _ := file.Text().Origin(1, 1)
		if file.Template != "" {
			templates.takeUnparsed(file, written.String())
			continue
		}

		count := len(slices.DeleteFunc(slices.Clone(file.Documents), func(root *tree.Node) bool { return !template.Is(root) }))
		isBroken := len(file.Findings) > 0 && len(file.Documents) == 0 && IsTemplate(written.String())
		if count == 0 && !isBroken {
			passOver(run, file)
			continue
		}

		f := templates.add(file.Name, written.String())
		f.isNamed = file.Named
		file.Findings = nil

		// The run counts a file that stays among its own, and says what is wrong if it has no group.
		f.isCounted = file.Named || count < len(file.Documents)
		if !f.isCounted {
			run.LeaveOut(file)
		}
	}
	templates.readAll()
}

// hasOwnExtension is true for a file that the reader of manifests takes for another tool's template, and does not parse.
func hasOwnExtension(name string) bool { return strings.EqualFold(filepath.Ext(name), ".template") }

// takeUnparsed takes over such a file, and one from which another tool makes a template.
func (l *library) takeUnparsed(file *manifest.File, content string) {
	if l.run.IsLeftOut(file) || !IsTemplate(content) {
		return
	}
	l.run.LeaveOut(file)

	switch {
	case hasOwnExtension(file.Name):
		l.add(file.Name, content)
	case MentionsNodes(content):
		skipOtherTools(l.run, file.Name)
	}
}

// passOver deals with a file that is no template, and may have been parsed only for the name of a type in it.
func passOver(run *load.Run, file *manifest.File) {
	skipStrayGroup(run, file)

	isOtherKinds := file.Named || len(file.Documents) > 0 || file.Mentions("apiVersion") || !file.Mentions("AWS::")
	if !isOtherKinds {
		run.LeaveOut(file)
	}
}

func readText(run *load.Run, name string) (content string, isReadable bool) {
	content, err := run.System.Read(name, tree.MaxFile)
	return text.Decode(content), err == nil && len(content) <= tree.MaxFile
}

func skipOtherTools(run *load.Run, name string) {
	run.SkipAt(finding.WholeFile(name), "another tool makes a CloudFormation template with nodes of this file",
		"expand it with that tool, and pipe the result into udgen validate -")
}
