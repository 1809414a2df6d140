package terraform

import (
	"crypto/sha256"
	"fmt"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/tree"
)

// A value of Fields is AfterApply if it is not known. One that Terraform would hide is Sensitive and a digest.
const (
	AfterApply = "(known after apply)"
	Sensitive  = "(sensitive)"
)

// computed are the attributes that only report on a resource.
var computed = []string{"id", "arn", "latest_version", "default_version", "tags_all", "status", "resources", "timeouts"}

// Fields adds the resource's attributes that are set, each under its type and its dotted path.
func (r *Resource) Fields(fields map[string]string) {
	for _, key := range lo.Without(tree.Keys(r.After, r.unknown), computed...) {
		flatten(r.Type+"."+key, r.After.Get(key), r.unknown.Get(key), r.sensitive.Get(key), fields)
	}
	if r.IsReplaced {
		fields[r.Type] = "replaced"
	}
}

func flatten(path string, n, unknown, sensitive *tree.Node, fields map[string]string) {
	switch {
	case unknown.String() == "true":
		fields[path] = AfterApply
	case n.IsEmpty() || (n.IsScalar() && n.Text == ""):
	case sensitive.String() == "true":
		fields[path] = fmt.Sprintf("%s%x", Sensitive, sha256.Sum256([]byte(n.Inline())))
	case n.IsScalar():
		fields[path] = n.Text
	case n.Is(tree.Map):
		for _, key := range tree.Keys(n, unknown) {
			flatten(path+"."+key, n.Get(key), unknown.Get(key), sensitive.Get(key), fields)
		}
	default:
		for i, item := range n.Children {
			flatten(fmt.Sprintf("%s.%d", path, i), item, lo.NthOrEmpty(unknown.Items(), i), lo.NthOrEmpty(sensitive.Items(), i), fields)
		}
	}
}
