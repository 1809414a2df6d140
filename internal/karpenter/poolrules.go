package karpenter

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/tree"
)

// pool applies the CEL rules of the NodePool.
func (c crdChecker) pool(spec *tree.Node) {
	if has(spec, "replicas") > 0 {
		for _, limit := range spec.Get("limits").Entries() {
			c.require(limit.Key == "nodes", limit, "a pool with replicas can limit only its nodes", "remove this limit")
		}
		c.require(has(spec, "weight") == 0, spec.Get("weight"), "a pool with replicas has no weight", "remove it")
	}
	for _, budget := range spec.Get("disruption", "budgets").Items() {
		c.require(has(budget, "schedule", "duration") != 1, budget, "a budget's schedule and duration go together", "give both, or neither")
	}
	for _, label := range spec.Get("template", "metadata", "labels").Entries() {
		c.labelKey(label.Key, label)
	}
	c.notEmpty(spec.Get("template", "spec", "nodeClassRef"), "group", "kind", "name")
	for _, requirement := range spec.Get("template", "spec", "requirements").Items() {
		c.requirement(requirement)
	}
}

func (c crdChecker) labelKey(key string, at *tree.Node) {
	prefix, _, _ := strings.Cut(key, "/")
	c.require(key != "kubernetes.io/hostname" && (key == CapacityLabel || !strings.HasSuffix(prefix, "karpenter.sh")), at,
		"a pool may not use the label "+diag.Short(key), "use a key of your own")
	if known := crds()["labels"].Enum; strings.HasSuffix(prefix, "karpenter.k8s.aws") && !slices.Contains(known, key) {
		c.require(false, at, "Karpenter has no label "+diag.Short(key), diag.Suggest(key, known, "use a key of your own").String())
	}
}

func (c crdChecker) requirement(requirement *tree.Node) {
	c.labelKey(requirement.Get("key").String(), requirement.Get("key"))
	values := requirement.Get("values")
	at := cmp.Or(values, requirement)
	switch operator := requirement.Get("operator").String(); operator {
	case "In":
		fewest, _ := requirement.Get("minValues").Integer()
		c.require(int64(len(values.Items())) >= max(fewest, 1), at, fmt.Sprintf("In needs %d or more values here", max(fewest, 1)),
			"add values")
	case "Gt", "Lt", "Gte", "Lte":
		bound, err := strconv.ParseInt(strings.Join(values.Strings(), ","), 10, 64)
		c.require(err == nil &&
			bound >= 0, lo.FirstOr(values.Items(), at), operator+" needs one integer that is not negative", `write it as ["4"]`)
	}
}
