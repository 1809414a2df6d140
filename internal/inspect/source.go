// Package inspect shows what a node makes of user data or of a group, for the
// commands that read either: inspect, diff and convert.
package inspect

import (
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/mime"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Source is an argument that is either user data or an input that render takes.
type Source struct {
	Name  string
	Node  *userdata.Node // for user data
	Input nodegroup.Input
}

// ReadFile reads a file that the command line names.
func ReadFile(path string, stdin io.Reader, limit int) (string, error) {
	content, err := files.Read(path, stdin, limit)
	if err != nil {
		return "", findings.Refuse(diag.Place{}, diag.FileUnreadable, "check the path and its permissions", "cannot read %s: %v",
			files.Name(path), err)
	}
	return content, nil
}

// Read tells what a path holds, and calls load if that is groups.
func Read(path string, stdin io.Reader, load func(path string, stdin io.Reader) (nodegroup.Input, error)) (Source, error) {
	s := Source{Name: files.Name(path)}
	if !(files.System{}).IsDirectory(path) {
		content, err := ReadFile(path, stdin, tree.MaxFile)
		if err != nil {
			return s, err
		}
		if len(content) > tree.MaxFile || !IsManifest(content) {
			node, err := Data(s.Name, content)
			s.Node = &node
			return s, err
		}
		// A pipe, such as <(git show ...), can be read only once.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || path == files.Stdin {
			path, stdin = files.Stdin, strings.NewReader(content)
		}
	}
	var err error
	s.Input, err = load(path, stdin)
	return s, err
}

// GoldenHeader starts every golden file. Users commit those, so it must stay as it is.
const GoldenHeader = "# udgen golden v1"

// WithoutGoldenHeader takes the header off a golden file. Any other text is returned as it is.
func WithoutGoldenHeader(content string) string {
	if first, rest, _ := strings.Cut(content, "\n"); strings.HasPrefix(strings.TrimPrefix(first, text.BOM), GoldenHeader) {
		return rest
	}
	return content
}

// IsManifest reports whether content describes groups, and is not user data.
func IsManifest(content string) bool {
	content = text.Decode(content)
	start, _ := text.SkipBlank(content)
	return !cloudinit.IsUserData(start) && !mime.Is(start) && !strings.HasPrefix(start, "<") && WithoutGoldenHeader(content) == content &&
		regexp.MustCompile(`apiVersion["']?\s*:\s*["']?(udgen|karpenter\.sh|karpenter\.k8s\.aws)/`).MatchString(content)
}

// Data reads user data, and names the findings after where it came from.
func Data(name, content string) (userdata.Node, error) {
	node, err := userdata.Inspect(WithoutGoldenHeader(content))
	for i := range node.Findings {
		node.Findings[i].File = name
		for n := range node.Findings[i].Related {
			node.Findings[i].Related[n].File = name
		}
	}
	if err != nil {
		return node, node.Findings
	}
	return node, nil
}

// Group renders a group and reads the result back. Of the findings it returns
// only the errors: the others are for validate to tell.
func Group(g *nodegroup.Group) (userdata.Node, userdata.Findings) {
	result, err := g.Render()
	if errs, failed := errors.AsType[userdata.Findings](err); failed {
		return userdata.Node{}, errs
	}
	node, _ := userdata.Inspect(result.Data) // what Render has passed can be unwrapped
	return node, slices.DeleteFunc(result.Findings, func(f userdata.Finding) bool { return f.Code != diag.ClusterPlaceholder })
}

// WithoutAutoMaxPods is a copy of the group that renders with no call to EC2.
func WithoutAutoMaxPods(group *nodegroup.Group) *nodegroup.Group {
	offline := *group
	if offline.Config.Kubelet[kubelet.MaxPods] == "auto" {
		offline.Config.Kubelet = lo.OmitByKeys(group.Config.Kubelet, []string{kubelet.MaxPods})
	}
	return &offline
}
