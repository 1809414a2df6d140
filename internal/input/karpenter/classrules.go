package karpenter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/wellknown"
)

// class applies the CEL rules of the EC2NodeClass.
func (c crdChecker) class(spec *tree.Node) {
	c.exactlyOne(spec, "an EC2NodeClass", "role", "instanceProfile")
	c.notEmpty(spec, "role", "instanceProfile")

	c.images(spec)
	c.terms(spec.Get("subnetSelectorTerms"), subnetTerms)
	c.terms(spec.Get("securityGroupSelectorTerms"), securityGroupTerms)
	c.terms(spec.Get("capacityReservationSelectorTerms"), reservationTerms)

	c.tags(spec.Get("tags"))
	c.connectionTracking(spec.Get("connectionTracking"))
	c.exactlyOne(spec.Get("placementGroupSelector"), "placementGroupSelector", "name", "id")
	c.disks(spec.Get("blockDeviceMappings"))
	c.interfaces(spec.Get("networkInterfaces"))
	c.kubelet(spec)
}

func (c crdChecker) exactlyOne(n *tree.Node, what string, keys ...string) {
	if lacksAll(n, keys...) || has(n, keys...) > 1 {
		c.refuse(n, what+" needs exactly one of "+strings.Join(keys, " and "), "set one of the two, and not both")
	}
}

// termFields are the fields of one kind of selector term.
type termFields struct {
	// selectors are those of which a term needs at least one.
	selectors []string
	// filters only narrow what a selector finds.
	filters []string
}

var (
	subnetTerms        = termFields{selectors: []string{"id", "tags"}}
	securityGroupTerms = termFields{selectors: []string{"id", "name", "tags"}}
	reservationTerms   = termFields{selectors: []string{"id", "tags", "instanceMatchCriteria"}, filters: []string{"ownerID"}}
	imageTerms         = termFields{selectors: []string{"alias", "id", "name", "tags", "ssmParameter"}}
)

func (c crdChecker) terms(list *tree.Node, fields termFields) {
	if !list.Is(tree.List) {
		return
	}
	if len(list.Children) == 0 {
		c.refuse(list, list.Key+" may not be empty", "add a term")
		return
	}

	for _, term := range list.Children {
		c.term(term, fields)
	}

	// An id or a name may not be combined with other fields, but the CRD refuses only a list in which every term does that.
	for _, key := range lo.Intersect(fields.selectors, []string{"id", "name"}) {
		combinesKey := func(term *tree.Node) bool {
			return has(term, key) > 0 && has(term, fields.selectors...)+has(term, fields.filters...) > 1
		}
		if lo.EveryBy(list.Children, combinesKey) && !list.MayHaveMore() {
			c.refuse(list, key+" cannot be combined with other fields in one term", "give "+key+" a term of its own")
		}
	}
}

func (c crdChecker) term(term *tree.Node, fields termFields) {
	if lacksAll(term, fields.selectors...) {
		c.refuse(term, "a selector term needs "+finding.Alternatives(fields.selectors), "add one")
	}

	for _, tag := range term.Get("tags").Entries() {
		if tag.Key == "" || tag.Text == "" {
			c.refuse(tag, "a tag in a selector term needs a key and a value", `write "*" to match any value`)
		}
	}

	if c.release.version >= karpenterversion.V1_16 {
		c.noEmptySelector(term)
	}
}

// noEmptySelector is from the release notes of 1.16.
func (c crdChecker) noEmptySelector(term *tree.Node) {
	c.notEmpty(term, "name", "ssmParameter")

	if tags := term.Get("tags"); tags.Is(tree.Map) && len(tags.Children) == 0 && !isOpen(tags) {
		c.refuse(tags, "tags may not be empty", "add a tag, or remove the field")
	}
}

func (c crdChecker) images(spec *tree.Node) {
	list := spec.Get("amiSelectorTerms")
	for _, term := range list.Items() {
		c.term(term, imageTerms)

		if has(term, "id", "alias") > 0 && has(term, "id", "alias", "tags", "name", "owner") > 1 {
			c.refuse(term, "an id or an alias cannot be combined with other fields in one term", "remove the other fields")
		}

		alias := term.Get("alias")
		if alias == nil {
			continue
		}
		if len(knownItems(list)) > 1 {
			c.refuse(term, "an alias must be the only term of amiSelectorTerms", "remove the other terms")
		}
		c.alias(alias, spec.Get("amiFamily"))
	}

	if hasTermsButNoAlias(list) && lacksAll(spec, "amiFamily") {
		c.refuse(list, "without an alias, an EC2NodeClass needs amiFamily", "set spec.amiFamily, to AL2023 for example")
	}
}

func hasTermsButNoAlias(list *tree.Node) bool {
	if len(list.Items()) == 0 || list.MayHaveMore() {
		return false
	}
	return lo.EveryBy(list.Items(), func(term *tree.Node) bool { return lacksAll(term, "alias") })
}

func (c crdChecker) alias(alias, amiFamily *tree.Node) {
	name, release, _ := strings.Cut(alias.Text, "@")
	if c.unchecked(alias, name) {
		return
	}

	named := family.Of(name)
	isFamily := named.IsGenerated() && name == strings.ToLower(named.Name)
	if !isFamily && c.release.isFuture() && release != "" && name == strings.ToLower(name) {
		return
	}
	if !isFamily || !c.mayHaveRelease(named, release, alias) {
		c.refuse(alias, fmt.Sprintf("%q is not a valid alias", finding.Short(alias.Text)),
			"write it as al2023@latest; Windows has only @latest")
		return
	}

	if amiFamily == nil || c.unchecked(amiFamily, amiFamily.Text) {
		return
	}
	if amiFamily.String() != named.Name && !family.Of(amiFamily.String()).PassesThrough() {
		c.refuse(amiFamily, "amiFamily must be "+named.Name+" or Custom with this alias", "remove amiFamily, as the alias decides it")
	}
}

func (c crdChecker) mayHaveRelease(named *family.Family, release string, alias *tree.Node) bool {
	if !named.OnlyLatest {
		return release != ""
	}
	return release == "latest" || c.unchecked(alias, release)
}

var reservedTags = []string{"", "eks:eks-cluster-name", wellknown.PoolLabel, "karpenter.sh/nodeclaim", wellknown.ClassLabel}

func (c crdChecker) tags(tags *tree.Node) {
	for _, tag := range tags.Entries() {
		if strings.HasPrefix(tag.Key, "kubernetes.io/cluster") || slices.Contains(reservedTags, tag.Key) {
			c.refuse(tag, fmt.Sprintf("the tag %q is reserved", tag.Key), "remove it: Karpenter sets it")
		}
	}
}

func (c crdChecker) connectionTracking(tracking *tree.Node) {
	timeouts := []string{"tcpEstablishedTimeout", "udpStreamTimeout", "udpTimeout"}
	if lacksAll(tracking, timeouts...) {
		c.refuse(tracking, "connectionTracking needs a timeout", "set "+finding.Alternatives(timeouts)+", or remove it")
	}
}

func (c crdChecker) disks(list *tree.Node) {
	if lo.CountBy(list.Items(), isRootVolume) > 1 {
		c.refuse(list, "only one block device mapping can be the rootVolume", "remove rootVolume from the others")
	}

	for _, disk := range list.Items() {
		ebs := disk.Get("ebs")
		if lacksAll(ebs, "snapshotID", "volumeSize") {
			c.refuse(ebs, "a volume needs a volumeSize or a snapshotID", "add one")
		}

		mayHaveSnapshot := ebs.Get("snapshotID").String() != "" || isOpen(ebs)
		if rate := ebs.Get("volumeInitializationRate"); rate != nil && !mayHaveSnapshot {
			c.refuse(rate, "volumeInitializationRate needs a snapshotID", "remove it, or add the snapshot")
		}

		// This rule is from the release notes of 1.16.
		volumeType := ebs.Get("volumeType").String()
		needsIOPS := c.release.version >= karpenterversion.V1_16 && slices.Contains([]string{"io1", "io2", "io2a"}, volumeType)
		if needsIOPS && lacksAll(ebs, "iops") {
			c.refuse(ebs, "a volume of the type "+volumeType+" needs iops", "add it, or use gp3")
		}
	}
}

func isRootVolume(disk *tree.Node) bool {
	root := disk.Get("rootVolume")
	isTrue, _ := tree.ParseBool(root.String())
	return root.Is(tree.Bool) && isTrue
}

// interfaceSlot is where a network interface is attached.
type interfaceSlot struct{ card, device string }

func (c crdChecker) interfaces(list *tree.Node) {
	takenSlots := map[interfaceSlot]bool{}
	cardsWithEFA := map[string]bool{}

	for _, item := range list.Items() {
		if isOpen(item) && has(item, "networkCardIndex", "deviceIndex") < 2 {
			continue // a hole may give it any slot
		}

		slot := interfaceSlot{card: item.Get("networkCardIndex").String(), device: item.Get("deviceIndex").String()}
		if takenSlots[slot] {
			c.refuse(item, "two network interfaces have the same networkCardIndex and deviceIndex", "change one of the indexes")
		}
		takenSlots[slot] = true

		if item.Get("interfaceType").String() == "efa-only" {
			if cardsWithEFA[slot.card] {
				c.refuse(item, "a network card can have only one efa-only interface", "move it to another card")
			}
			cardsWithEFA[slot.card] = true
		}
	}

	mayHavePrimary := slices.ContainsFunc(list.Items(), mayBePrimaryInterface) || list.MayHaveMore()
	if len(list.Items()) > 0 && !mayHavePrimary {
		c.refuse(list, "networkInterfaces has no primary interface",
			"add {networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}")
	}
}

func mayBePrimaryInterface(item *tree.Node) bool {
	mayBe := func(key, wanted string) bool {
		value := item.Get(key)
		if value == nil {
			return isOpen(item)
		}
		return value.String() == wanted || value.HasHole()
	}

	mayBeFirstSlot := mayBe("networkCardIndex", "0") && mayBe("deviceIndex", "0")
	return mayBeFirstSlot && mayBe("interfaceType", "interface")
}
