package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/cloudinit"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/golden"
	"github.com/udgen/udgen/internal/mime"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/tree"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// source is an argument that is either user data or an input that render takes.
type source struct {
	name  string
	node  *userdata.Node // for user data
	input nodegroup.Input
}

func (a *app) readArgument(path string, limit int) (string, error) {
	content, err := files.Read(path, a.stdin, limit)
	if err != nil {
		return "", refuse(diag.FileUnreadable, "check the path and its permissions", "cannot read %s: %v", files.Name(path), err)
	}
	return content, nil
}

func isManifest(content string) bool {
	content = text.Decode(content)
	start, _ := text.SkipBlank(content)
	return !cloudinit.IsUserData(start) && !mime.Is(start) && !strings.HasPrefix(start, "<") && golden.Strip(content) == content &&
		regexp.MustCompile(`apiVersion["']?\s*:\s*["']?(udgen|karpenter\.sh|karpenter\.k8s\.aws)/`).MatchString(content)
}

// inspectData reads user data, and names the findings after where it came from.
func inspectData(name, content string) (userdata.Node, error) {
	node, err := userdata.Inspect(golden.Strip(content))
	for i := range node.Findings {
		node.Findings[i].File = name
	}
	if err != nil {
		return node, node.Findings
	}
	return node, nil
}

func (a *app) readSource(ctx context.Context, f *groupFlags, path string) (source, error) {
	s, stdin := source{name: files.Name(path)}, a.stdin
	if !files.IsDirectory(path) {
		content, err := a.readArgument(path, tree.MaxFile)
		if err != nil {
			return s, err
		}
		if len(content) > tree.MaxFile || !isManifest(content) {
			node, err := inspectData(s.name, content)
			s.node = &node
			return s, err
		}
		// A pipe, such as <(git show ...), can be read only once.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || path == files.Stdin {
			path, stdin = files.Stdin, strings.NewReader(content)
		}
	}
	var err error
	if s.input, err = a.loadAll(f, stdin, path); err != nil {
		return s, err
	}
	return s, a.discover(ctx, f, &s.input)
}

// nodeOf renders a group and reads the result back. Of the findings it returns
// only the errors: the others are for validate to tell.
func nodeOf(g *nodegroup.Group) (userdata.Node, userdata.Findings) {
	result, err := g.Render()
	if faults, failed := errors.AsType[userdata.Findings](err); failed {
		return userdata.Node{}, faults
	}
	node, _ := userdata.Inspect(result.Data) // what Render has passed can be unwrapped
	return node, slices.DeleteFunc(result.Findings, func(f userdata.Finding) bool { return f.Code != diag.ClusterPlaceholder })
}

// givenCluster is what -f, the flags and --discover say of the cluster of some user data.
func (a *app) givenCluster(ctx context.Context, f *groupFlags, node userdata.Node) (actual userdata.Cluster, err error) {
	if len(f.paths) > 0 || f.describesGroup() {
		input, err := a.loadAll(f, a.stdin)
		if err != nil {
			return actual, err
		}
		if input = input.Pick(f.name); input.Findings.Err() != nil {
			return actual, input.Findings
		}
		group, err := input.Only()
		if err != nil {
			return actual, err
		}
		actual = group.Config.Cluster
	}
	if f.discover {
		client, err := a.aws.connect(ctx)
		if err != nil {
			return actual, err
		}
		described, err := client.DescribeCluster(ctx, cmp.Or(actual.Name, node.Cluster.Name))
		if err != nil {
			return actual, err
		}
		actual = actual.Fill(described)
	}
	return actual, nil
}
