// Package plan reads what terraform show -json and tofu show -json print of a plan.
package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// Plan is the resources that will exist after the apply.
type Plan struct {
	Resources []*Resource
	root      *module
	templates *resourceSet
}

// Resource is one instance of a resource.
type Resource struct {
	Address, Type, Name string
	// Module is the address of its module's instance, and Index its own key as JSON.
	Module, Index string
	After         *tree.Node
	// IsNew says that the apply makes it, for the first time or again.
	IsNew bool
	// IsReplaced says that the apply destroys it and makes another.
	IsReplaced bool
	// ReplacedFor names the attributes that force that.
	ReplacedFor []string
	// IsForgotten says that the apply takes it out of the state, and leaves it as it is.
	IsForgotten bool
	// unknown and sensitive have the shape of After, with true for such a value.
	unknown, sensitive *tree.Node
	// before is what exists now, if the apply is still to come.
	before json.RawMessage
}

// Changes reports whether the apply gives a string attribute another value than the one that it has now.
func (r *Resource) Changes(name string) bool {
	var attributes map[string]json.RawMessage
	var old string
	if json.Unmarshal(r.before, &attributes) != nil || json.Unmarshal(attributes[name], &old) != nil {
		return false
	}
	return old != r.Text(name)
}

type resourceChange struct {
	Address, Mode, Type, Name, Deposed string
	Module                             string `json:"module_address"`
	Index                              json.RawMessage
	Change                             struct {
		Actions       []string
		ReplacePaths  [][]json.RawMessage `json:"replace_paths"`
		Before, After json.RawMessage
		WasSensitive  json.RawMessage `json:"before_sensitive"`
		Unknown       json.RawMessage `json:"after_unknown"`
		Sensitive     json.RawMessage `json:"after_sensitive"`
	}
}

// mostValues bounds the memory that a plan takes. A real one reaches the limit of its size first.
const mostValues = 5_000_000

// storedPlan is as much of a plan's JSON as udgen needs.
type storedPlan struct {
	Planned       *struct{}         `json:"planned_values"`
	Changes       []*resourceChange `json:"resource_changes"`
	Errored       bool
	Configuration struct {
		Root *module `json:"root_module"`
	}
}

// Read keeps the resources of some types, as they will be or else as they are before the apply. It returns nil after an error.
func Read(r *finding.Report, at finding.Place, content string, beforeApply bool, types ...string) *Plan {
	stored, ok := unmarshal(r, at, content)
	if !ok {
		return nil
	}

	plan := &Plan{root: stored.Configuration.Root}
	for _, c := range lo.Compact(stored.Changes) {
		isWanted := c.Mode == "managed" && c.Deposed == "" && slices.Contains(types, c.Type)
		if !isWanted {
			continue
		}

		if resource := c.resource(r, at, beforeApply); resource.After != nil { // else it does not exist at that time
			plan.Resources = append(plan.Resources, resource)
		}
	}

	plan.templates = &resourceSet{all: plan.Of("aws_launch_template")}
	return plan
}

func unmarshal(r *finding.Report, at finding.Place, content string) (stored storedPlan, ok bool) {
	if strings.Count(content, ",")+2*strings.Count(content, "{") > mostValues {
		r.Errorf(at, finding.Limit, "this plan is over the limit of about 5 million values").Hint("plan only the nodes, with -target")
		return stored, false
	}

	if err := json.Unmarshal([]byte(content), &stored); err != nil {
		// The error's own words might quote a secret.
		r.Errorf(at.At(text.Position(content, offsetOf(err, len(content)))), finding.Syntax,
			"this plan is cut short here, or is not as Terraform wrote it").
			Hint("write it again with terraform show -json PLAN")
		return stored, false
	}

	if stored.Planned == nil || stored.Errored {
		r.Errorf(at, finding.FormatWrong, "this is Terraform's state, or a plan that failed").
			Hint("run terraform plan -out=PLAN, and then terraform show -json PLAN")
		return stored, false
	}
	return stored, true
}

func (c *resourceChange) resource(r *finding.Report, at finding.Place, beforeApply bool) *Resource {
	resource := &Resource{Address: c.Address, Type: c.Type, Name: c.Name, Module: c.Module, Index: string(c.Index)}
	resource.IsForgotten = !beforeApply && slices.Equal(c.Change.Actions, []string{"forget"})
	if beforeApply || resource.IsForgotten {
		resource.After = parse(r, at, c.Change.Before)
		resource.sensitive = parse(r, at, c.Change.WasSensitive)
		return resource
	}

	resource.After = parse(r, at, c.Change.After)
	resource.before = c.Change.Before
	resource.unknown = parse(r, at, c.Change.Unknown)
	resource.sensitive = parse(r, at, c.Change.Sensitive)
	resource.IsNew = slices.Contains(c.Change.Actions, "create")
	resource.IsReplaced = slices.Contains(c.Change.Actions, "delete")
	for _, path := range c.Change.ReplacePaths {
		if len(path) > 0 {
			resource.ReplacedFor = append(resource.ReplacedFor, strings.Trim(string(path[0]), `"`))
		}
	}
	return resource
}

// offsetOf is where in a text of some length the JSON decoder gave up.
func offsetOf(err error, length int) int {
	var offset int64
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		offset = syntax.Offset
	} else if mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err); isMismatch {
		offset = mismatch.Offset
	}
	return min(max(int(offset)-1, 0), length-1)
}

// parse is nil for anything but an object.
func parse(r *finding.Report, at finding.Place, value json.RawMessage) *tree.Node {
	if !bytes.HasPrefix(value, []byte("{")) {
		return nil
	}
	documents, _ := tree.ParseYAML(r, at.Pin(), string(value), tree.Dialect{})
	return lo.FirstOrEmpty(documents)
}

// Of lists the resources of some types.
func (p *Plan) Of(types ...string) []*Resource {
	return lo.Filter(p.Resources, func(r *Resource, _ int) bool { return slices.Contains(types, r.Type) })
}

// lookUp follows a path in which a block, which the plan has as a list of one, needs no index.
func lookUp(n *tree.Node, path []string) *tree.Node {
	for _, key := range path {
		if n.Is(tree.List) {
			n = lo.FirstOrEmpty(n.Children)
		}
		if n.Is(tree.Bool) { // in a mask it holds for all that is below
			return n
		}
		n = n.Get(key)
	}
	return n
}

// Text is a value, or "" if it is not set or not known.
func (r *Resource) Text(path ...string) string { return lookUp(r.After, path).String() }

// IsUnknown reports whether a value is known only after the apply.
func (r *Resource) IsUnknown(path ...string) bool { return lookUp(r.unknown, path).String() == "true" }

// IsSensitive reports whether Terraform would hide a value.
func (r *Resource) IsSensitive(path ...string) bool {
	return lookUp(r.sensitive, path).String() == "true"
}

// Filled is an attribute with a marker in place of each value that is unknown, and whether there is any.
func (r *Resource) Filled(attribute, marker string) (value *tree.Node, hasUnknown bool) {
	mask := r.unknown.Get(attribute)
	return fill(r.After.Get(attribute), mask, marker), marksAny(mask)
}

// fill puts the marker into n wherever the mask is true.
func fill(n, mask *tree.Node, marker string) *tree.Node {
	if mask.String() == "true" {
		return tree.NewString(marker)
	}

	for _, entry := range mask.Entries() {
		if filled := fill(n.Get(entry.Key), entry, marker); filled != nil && n.Is(tree.Map) {
			n.Set(entry.Key, filled)
		}
	}
	for i := range min(len(mask.Items()), len(n.Items())) {
		n.Children[i] = fill(n.Children[i], mask.Children[i], marker)
	}
	return n
}

func marksAny(mask *tree.Node) bool {
	return mask != nil && (mask.String() == "true" || slices.ContainsFunc(mask.Children, marksAny))
}
