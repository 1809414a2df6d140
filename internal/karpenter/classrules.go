package karpenter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
)

// class applies the CEL rules of the EC2NodeClass.
func (c crdChecker) class(spec *tree.Node) {
	c.require(has(spec, "role", "instanceProfile") == 1, spec, "a class needs one of role and instanceProfile", "give exactly one")
	c.notEmpty(spec, "role", "instanceProfile")
	c.images(spec)
	c.terms(spec.Get("subnetSelectorTerms"), []string{"id", "tags"}, nil)
	c.terms(spec.Get("securityGroupSelectorTerms"), []string{"id", "name", "tags"}, nil)
	c.terms(spec.Get("capacityReservationSelectorTerms"), []string{"id", "tags", "instanceMatchCriteria"}, []string{"ownerID"})
	for _, tag := range spec.Get("tags").Entries() {
		isReserved := strings.HasPrefix(tag.Key, "kubernetes.io/cluster") ||
			slices.Contains([]string{"", "eks:eks-cluster-name", PoolLabel, "karpenter.sh/nodeclaim", ClassLabel}, tag.Key)
		// A variable in the key does not change how it starts.
		c.require(!isReserved, &tree.Node{Line: tag.Line, Column: tag.Column},
			fmt.Sprintf("the tag %q is reserved", strings.Split(tag.Key, "$")[0]), "remove it: Karpenter sets it")
	}
	if tracking := spec.Get("connectionTracking"); tracking != nil {
		c.require(has(tracking, "tcpEstablishedTimeout", "udpStreamTimeout", "udpTimeout") > 0, tracking,
			"connectionTracking needs a timeout", "set one, or remove it")
	}
	group := spec.Get("placementGroupSelector")
	c.require(has(group, "name", "id") == 1, group, "a placement group needs one of name and id", "give exactly one")
	c.disks(spec.Get("blockDeviceMappings"))
	c.interfaces(spec.Get("networkInterfaces"))
	c.kubelet(spec.Get("kubelet"))
}

// terms checks a list of selectors. Each needs one of keys. An id or a name stands alone,
// though the rules refuse only a list in which no term obeys that.
func (c crdChecker) terms(list *tree.Node, keys, qualifiers []string) {
	if !list.Is(tree.List) {
		return
	}
	c.require(len(list.Children) > 0, list, list.Key+" may not be empty", "add a term")
	for _, term := range list.Children {
		c.term(term, keys)
	}
	for _, key := range lo.Intersect(keys, []string{"id", "name"}) {
		isMixed := func(term *tree.Node) bool {
			return has(term, key) > 0 && has(term, slices.Concat(keys, qualifiers)...) > 1
		}
		c.require(len(list.Children) == 0 ||
			!lo.EveryBy(list.Children, isMixed), list, key+" must stand alone in its term", "make a term of each")
	}
}

func (c crdChecker) term(term *tree.Node, keys []string) {
	c.require(has(term, keys...) > 0, term, "a term needs "+diag.Alternatives(keys), "add one")
	for _, tag := range term.Get("tags").Entries() {
		c.require(tag.Key != "" && tag.Text != "", tag, "a tag in a term needs a key and a value", `"*" matches any value`)
	}
}

func (c crdChecker) images(spec *tree.Node) {
	terms, aliased := spec.Get("amiSelectorTerms").Items(), false
	for _, term := range terms {
		c.term(term, []string{"alias", "id", "name", "tags", "ssmParameter"})
		c.require(has(term, "id", "alias") == 0 || has(term, "id", "alias", "tags", "name", "owner") == 1, term,
			"an id or an alias must stand alone in its term", "remove the other fields")
		if alias := term.Get("alias"); alias != nil {
			aliased = true
			c.require(len(terms) == 1, term, "an alias must be the only term", "remove the others")
			c.alias(alias, spec.Get("amiFamily"))
		}
	}
	c.require(aliased || len(terms) == 0 ||
		has(spec, "amiFamily") > 0, spec.Get("amiSelectorTerms"), "without an alias, a class needs amiFamily",
		"set spec.amiFamily, to AL2023 for example")
}

func (c crdChecker) alias(alias, amiFamily *tree.Node) {
	name, release, _ := strings.Cut(alias.Text, "@")
	f := family.Of(name)
	isValid := f.IsGenerated() && name == strings.ToLower(f.Name) && release != "" && (!f.OnlyLatest || release == "latest")
	c.require(isValid, alias, fmt.Sprintf("%q is not an alias", diag.Short(alias.Text)),
		"write it as al2023@latest; Windows has only @latest")
	if isValid {
		c.require(amiFamily.String() == f.Name ||
			family.Of(amiFamily.String()).PassesThrough(), amiFamily, "amiFamily must be "+f.Name+" or Custom with this alias", "remove it")
	}
}

func (c crdChecker) disks(list *tree.Node) {
	roots := lo.CountBy(list.Items(), func(disk *tree.Node) bool { return disk.Get("rootVolume").Value() == true })
	c.require(roots <= 1, list, "only one disk can be the rootVolume", "remove it from the others")
	for _, disk := range list.Items() {
		ebs := disk.Get("ebs")
		c.require(has(ebs, "snapshotID", "volumeSize") > 0, ebs, "a volume needs a volumeSize or a snapshotID", "add one")
		c.require(ebs.Get("snapshotID").String() != "", ebs.Get("volumeInitializationRate"), "volumeInitializationRate needs a snapshotID",
			"remove it")
	}
}

func (c crdChecker) interfaces(list *tree.Node) {
	seen, hasPrimary := map[[2]string]bool{}, false
	for _, one := range list.Items() {
		card, device, kind := one.Get("networkCardIndex").String(), one.Get("deviceIndex").String(), one.Get("interfaceType").String()
		c.require(!seen[[2]string{card, device}], one, "two interfaces have the same card and device", "change one of the indexes")
		c.require(kind != "efa-only" || !seen[[2]string{card, kind}], one, "a card takes one efa-only interface", "move it to another card")
		seen[[2]string{card, device}], seen[[2]string{card, kind}] = true, true
		hasPrimary = hasPrimary || (card == "0" && device == "0" && kind == "interface")
	}
	c.require(hasPrimary || len(list.Items()) == 0, list, "the device 0 of the card 0 must be of the type interface", "add it")
}

func (c crdChecker) kubelet(settings *tree.Node) {
	high, hasHigh := settings.Get("imageGCHighThresholdPercent").Integer()
	low, hasLow := settings.Get("imageGCLowThresholdPercent").Integer()
	c.require(!hasHigh || !hasLow ||
		high > low, settings.Get("imageGCHighThresholdPercent"), "the high threshold must be above the low one", "raise it")
	for _, pair := range [][2]string{
		{"evictionHard", ""}, {"evictionSoft", "evictionSoftGracePeriod"}, {"evictionSoftGracePeriod", "evictionSoft"},
	} {
		for _, signal := range settings.Get(pair[0]).Entries() {
			c.require(slices.Contains(kubelet.Signals, signal.Key), signal, "there is no signal "+diag.Short(signal.Key),
				"use "+diag.Alternatives(kubelet.Signals))
			c.require(pair[1] == "" ||
				settings.Get(pair[1], signal.Key) != nil, signal, "this signal is not in "+pair[1], "add it there too")
		}
	}
	for _, reserved := range slices.Concat(settings.Get("kubeReserved").Entries(), settings.Get("systemReserved").Entries()) {
		c.require(slices.Contains(kubelet.Resources, reserved.Key) && !strings.HasPrefix(reserved.Text, "-"), reserved,
			"only "+diag.Alternatives(kubelet.Resources)+" can be reserved, and not below zero", "correct it")
	}
}
