// Package inspect shows what a node makes of user data or of a group, for the
// commands that read either: inspect, diff and convert.
package inspect

import (
	"cmp"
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
	"github.com/udgen/udgen/internal/manifest"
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
		return "", findings.Refuse(diag.Place{}, diag.FileUnreadable, "check the path and its permissions", "cannot read %s: %v",
			files.Name(path), err)
	}
	return content, nil
}

// Read tells what a path holds, and calls load if that is groups.
func Read(path string, stdin io.Reader, load func(path string, stdin io.Reader) (nodegroup.Input, error)) (Source, error) {
	s := Source{Name: files.Name(path)}
	if !(files.System{}).IsDirectory(path) {
		content, err := read(path, stdin, manifest.Limit)
		if err != nil {
			return s, err
		}
		if (len(content) > tree.MaxFile && manifest.Limit(content[:1024]) == tree.MaxFile) || !IsManifest(content) {
			node, err := Data(s.Name, content, userdata.Host{})
			s.Node, s.Mask = &node, maskOf(content)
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

// IsManifest reports whether content describes groups, and is not user data.
func IsManifest(content string) bool {
	content = text.Decode(content)
	start, _ := text.SkipBlank(content)
	return !cloudinit.IsUserData(start) && !mime.Is(start) && !strings.HasPrefix(start, "<") && WithoutGoldenHeader(content) == content &&
		(manifest.IsPlan(content) ||
			regexp.MustCompile(`apiVersion["']?\s*:\s*["']?(udgen|karpenter\.sh|karpenter\.k8s\.aws|eksctl\.io)/`).MatchString(content))
}

// Data reads user data, and names the findings after where it came from.
func Data(name, content string, host userdata.Host) (userdata.Node, error) {
	node, err := userdata.InspectOn(WithoutGoldenHeader(content), host)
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

// Rendered is a group's user data. Of the findings it has only the errors, and what
// says that something is not known: the others are for validate to tell.
type Rendered struct {
	userdata.Result
	Group *nodegroup.Group
}

// Render renders a group, which may be nil.
func Render(g *nodegroup.Group) Rendered {
	if g == nil {
		return Rendered{}
	}
	result, _ := g.Render()
	result.Findings = slices.DeleteFunc(result.Findings, func(f userdata.Finding) bool {
		return f.Severity != userdata.Error && f.Code != diag.ClusterPlaceholder && f.Code != diag.ValueUnchecked
	})
	return Rendered{result, g}
}

// Node reads the user data back. It is empty after an error.
func (r Rendered) Node() (node userdata.Node) {
	g := r.Group
	if r.Findings.Err() == nil {
		node, _ = userdata.Inspect(r.Data) // what Render has passed can be unwrapped
	}
	if g.Resource != "" && g.Config.Target != userdata.Karpenter { // a managed node group has labels and taints beside its user data
		node.Family, node.Labels, node.Taints = cmp.Or(g.Config.Family, node.Family), g.Config.Labels, g.Config.Taints
	}
	return node
}

// Group is Render and Node in one.
func Group(g *nodegroup.Group) (userdata.Node, userdata.Findings) {
	rendered := Render(g)
	return rendered.Node(), rendered.Findings
}

// WithoutAutoMaxPods is a copy of the group that renders with no call to EC2.
func WithoutAutoMaxPods(group *nodegroup.Group) *nodegroup.Group {
	offline := *group
	if offline.Config.Kubelet[kubelet.MaxPods] == "auto" {
		offline.Config.Kubelet = lo.OmitByKeys(group.Config.Kubelet, []string{kubelet.MaxPods})
	}
	return &offline
}
