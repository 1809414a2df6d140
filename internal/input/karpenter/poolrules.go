package karpenter

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/wellknown"
)

// pool applies the CEL rules of the NodePool.
func (c crdChecker) pool(spec *tree.Node) {
	if has(spec, "replicas") > 0 {
		c.staticPool(spec)
	}

	for _, budget := range spec.Get("disruption", "budgets").Items() {
		if has(budget, "schedule", "duration") == 1 && !isOpen(budget) {
			c.refuse(budget, "a budget needs both schedule and duration, or neither", "add the other, or remove this one")
		}
	}

	template := spec.Get("template")
	for _, label := range template.Get("metadata", "labels").Entries() {
		c.labelKey(label.Key, label)
	}

	c.notEmpty(template.Get("spec", "nodeClassRef"), "group", "kind", "name")
	for _, requirement := range template.Get("spec", "requirements").Items() {
		c.requirement(requirement)
	}
}

// staticPool checks a pool that has a fixed number of nodes.
func (c crdChecker) staticPool(spec *tree.Node) {
	for _, limit := range spec.Get("limits").Entries() {
		if limit.Key != "nodes" && !c.unchecked(limit, limit.Key) {
			c.refuse(limit, "a NodePool with replicas can have no limit but nodes", "remove this limit")
		}
	}

	if weight := spec.Get("weight"); weight != nil {
		c.refuse(weight, "a NodePool with replicas cannot have a weight", "remove it")
	}
}

// labelKey checks the key of a label or of a requirement.
func (c crdChecker) labelKey(key string, at *tree.Node) {
	if c.unchecked(at, key) {
		return
	}

	prefix, _, _ := strings.Cut(key, "/")
	mayBeNew := c.release.isFuture() && key != wellknown.PoolLabel
	isKarpenters := strings.HasSuffix(prefix, "karpenter.sh") && key != wellknown.CapacityLabel && !mayBeNew
	if isKarpenters || key == "kubernetes.io/hostname" {
		c.refuse(at, "the label "+finding.Short(key)+" is restricted, so a NodePool may not use it", remedyForKey(key, nil))
	}

	known := c.release.labels
	if strings.HasSuffix(prefix, "karpenter.k8s.aws") && !slices.Contains(known, key) && !c.release.isFuture() {
		c.refuse(at, "Karpenter has no label "+finding.Short(key), remedyForKey(key, known))
	}
}

func (c crdChecker) requirement(requirement *tree.Node) {
	key := requirement.Get("key")
	c.labelKey(key.String(), key)

	values := requirement.Get("values")
	if values == nil && isOpen(requirement) {
		return
	}

	switch requirement.Get("operator").String() {
	case "In":
		c.enoughValues(requirement, values)
	case "Gt", "Lt", "Gte", "Lte":
		c.oneBound(requirement, values)
	}
}

func (c crdChecker) enoughValues(requirement, values *tree.Node) {
	minValues, _ := requirement.Get("minValues").Integer()
	fewest := max(minValues, 1)

	if int64(len(values.Items())) < fewest && !isOpen(values) {
		message := fmt.Sprintf("the operator In needs %d or more values here", fewest)
		c.refuse(cmp.Or(values, requirement), message, "add values")
	}
}

// oneBound checks the values of an operator that compares numbers.
func (c crdChecker) oneBound(requirement, values *tree.Node) {
	at := lo.FirstOr(values.Items(), cmp.Or(values, requirement))
	allValues := strings.Join(values.Strings(), ",")

	hasTooMany := len(knownItems(values)) > 1
	if !hasTooMany && c.unchecked(at, allValues) {
		return
	}

	if bound, err := strconv.ParseInt(allValues, 10, 64); err != nil || bound < 0 {
		message := "the operator " + requirement.Get("operator").String() + " needs one integer that is not negative"
		remedy := `write it as ["4"]`
		if slices.Contains(inMiB, requirement.Get("key").String()) {
			remedy = remedyInMiB
		}
		c.refuse(at, message, remedy)
	}
}
