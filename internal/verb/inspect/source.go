// Package inspect shows what a node makes of user data or of a group, for the
// commands that read either: inspect, diff and convert.
package inspect

import (
	"io"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/cloudformation"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/terraform/config"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Source is an argument that is either user data or an input that render takes.
type Source struct {
	Name  string
	Node  *userdata.Node // for user data
	Input nodegroup.Input
	// Mask is the digest of the secrets, if the user data is a masked golden file.
	Mask string
}

// ReadFile reads a file that the command line names.
func ReadFile(path string, stdin io.Reader, limit int) (string, error) {
	return read(path, stdin, func(string) int { return limit })
}

func read(path string, stdin io.Reader, limitFor func(start string) int) (string, error) {
	content, err := files.System{Stdin: stdin}.ReadWithin(path, limitFor)
	if err != nil {
		return "", present.Refuse(finding.Place{}, finding.FileUnreadable, "check the path and its permissions", "cannot read %s: %v",
			files.Name(path), err)
	}
	return content, nil
}

// Loader reads the groups of a path.
type Loader func(path string, stdin io.Reader) (nodegroup.Input, error)

// Read tells what a path holds, and calls load if that is groups.
func Read(path string, stdin io.Reader, load Loader) (s Source, err error) {
	s.Name = files.Name(path)
	if (files.System{}).IsDirectory(path) {
		s.Input, err = load(path, stdin)
		return s, err
	}

	content, err := read(path, stdin, manifest.Limit)
	if err != nil {
		return s, err
	}

	if isTooLarge(content) || (!config.IsSource(path) && !IsManifest(content)) {
		node, err := Data(s.Name, content, userdata.Host{})
		s.Node = &node
		s.Mask = maskOf(content)
		return s, err
	}

	if !canBeReadAgain(path) {
		path, stdin = files.Stdin, strings.NewReader(content)
	}
	s.Input, err = load(path, stdin)
	if err == nil && isUnreadTemplate(content, s.Input) {
		err = RefuseTemplate(path)
	}
	return s, err
}

// isUnreadTemplate is true if the command has passed over a CloudFormation template, which would otherwise give a group
// or say why not.
func isUnreadTemplate(content string, input nodegroup.Input) bool {
	isOnlyNoGroup := len(input.Groups) == 0 && len(input.Findings) == 1 && input.Findings[0].Code == finding.NoGroup
	if !isOnlyNoGroup {
		return false
	}

	content = text.Decode(content)
	return cloudformation.IsTemplate(content) && cloudformation.MentionsNodes(content)
}

// RefuseTemplate is the error of a command that does not read CloudFormation.
func RefuseTemplate(path string) error {
	return present.Refuse(finding.Place{}, finding.FormatWrong, "udgen validate "+path,
		"%s is a CloudFormation template, which only validate, groups, diff and tolerations read", files.Name(path))
}

// isTooLarge spares the search of a file that no reader would take.
func isTooLarge(content string) bool {
	return len(content) > tree.MaxFile && manifest.Limit(content[:1024]) == tree.MaxFile
}

// canBeReadAgain is false for a pipe, such as <(git show ...).
func canBeReadAgain(path string) bool {
	info, err := os.Stat(path)
	return path != files.Stdin && err == nil && info.Mode().IsRegular()
}

// GoldenHeader starts every golden file. Users commit those, so it must stay as it is.
const GoldenHeader = "# udgen golden v1"

// MaskedMark follows the GoldenHeader of a file without its secrets, and is followed by their digest.
const MaskedMark = " masked:"

func maskOf(content string) string {
	first, _, _ := strings.Cut(text.Decode(content), "\n")
	if mask, isMasked := strings.CutPrefix(first, GoldenHeader+MaskedMark); isMasked {
		return mask
	}
	return ""
}

// WithoutGoldenHeader takes the header off a golden file. Any other text is returned as it is.
func WithoutGoldenHeader(content string) string {
	if first, rest, _ := strings.Cut(content, "\n"); strings.HasPrefix(strings.TrimPrefix(first, text.BOM), GoldenHeader) {
		return rest
	}
	return content
}

var groupsAPIVersion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`apiVersion["']?\s*:\s*["']?(udgen|karpenter\.sh|karpenter\.k8s\.aws|eksctl\.io)/`)
})

// IsManifest reports whether content describes groups, and is not user data.
func IsManifest(content string) bool {
	content = text.Decode(content)
	start, _ := text.SkipBlank(content)

	// User data may well write a manifest.
	isGolden := WithoutGoldenHeader(content) != content
	isTagged := strings.HasPrefix(start, "<")
	if isGolden || isTagged || cloudinit.IsUserData(start) || mime.Is(start) {
		return false
	}
	return manifest.IsPlan(content) || groupsAPIVersion().MatchString(content) || cloudformation.IsTemplate(content)
}

// Data reads user data, with its findings in a file of that name.
func Data(name, content string, host userdata.Host) (userdata.Node, error) {
	var r finding.Report
	node, isReadable := checks.UserData.Inspect(&r, &finding.Source{Name: name}, WithoutGoldenHeader(content), host)

	node.Findings = present.Findings(&r)
	if !isReadable {
		return userdata.Node{Findings: node.Findings}, node.Findings
	}
	return node, nil
}
