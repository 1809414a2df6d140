package launchspec

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

func at(path ...string) diag.Place { return diag.Setting(append([]string{"launch"}, path...)...) }

// Check reports, without calling AWS, what EC2 would refuse. A value that holds
// an unexpanded ${VAR} is a finding with the code template-unexpanded, which a
// caller that does not launch may skip.
func (s Spec) Check(config userdata.Config) userdata.Findings {
	c := checker{Spec: s}
	c.images(config)
	c.selectors("subnets", "subnet-", s.Subnets)
	c.selectors("securityGroups", "sg-", s.SecurityGroups)
	c.oneOf(at("capacityType"), string(s.CapacityType), string(OnDemand), string(Spot))
	c.oneOf(at("architecture"), string(s.Architecture), string(X8664), string(ARM64))
	c.oneOf(at("cni"), string(s.CNI), string(CNIDefault), string(CNIPrefixDelegation), string(CNICustomNetworking))
	c.oneOf(at("cpuOptions", "nestedVirtualization"), s.CPUOptions.NestedVirtualization, "enabled", "disabled")
	c.oneOf(at("metadataOptions", "httpEndpoint"), s.MetadataOptions.HTTPEndpoint, "enabled", "disabled")
	c.oneOf(at("metadataOptions", "httpProtocolIPv6"), s.MetadataOptions.HTTPProtocolIPv6, "enabled", "disabled")
	c.oneOf(at("metadataOptions", "httpTokens"), s.MetadataOptions.HTTPTokens, "required", "optional")
	c.within(at("metadataOptions", "httpPutResponseHopLimit"), s.MetadataOptions.HTTPPutResponseHopLimit, 1, 64)
	c.within(at("connectionTracking", "tcpEstablishedTimeout"), s.ConnectionTracking.TCPEstablishedTimeout, 60, 432000)
	c.within(at("connectionTracking", "udpStreamTimeout"), s.ConnectionTracking.UDPStreamTimeout, 60, 180)
	c.within(at("connectionTracking", "udpTimeout"), s.ConnectionTracking.UDPTimeout, 30, 60)
	c.within(at("ipPrefixCount"), s.IPPrefixCount, 0, math.MaxInt32)
	if s.Role != "" && s.InstanceProfile != "" {
		c.invalid(at("role"), "role and instanceProfile exclude each other").Hint("keep one")
	}
	if group := s.PlacementGroupSelector; group.ID != "" && group.Name != "" {
		c.invalid(at("placementGroupSelector"), "a placement group takes an id or a name, not both").Hint("keep one")
	}
	if s.MetadataOptions.HTTPEndpoint == "disabled" && !family.Of(config.Family).PassesThrough() {
		c.Warnf(at("metadataOptions", "httpEndpoint"), diag.LaunchInvalid,
			"a node reads its user data from the metadata service, which this turns off").Hint("remove it")
	}
	c.disks()
	c.devices(family.Of(config.Family))
	c.interfaces()
	c.tags()
	return findings.Of(&c.Report)
}

type checker struct {
	diag.Report
	Spec
}

func (c *checker) invalid(place diag.Place, format string, args ...any) *diag.Finding {
	return c.Errorf(place, diag.LaunchInvalid, format, args...)
}

func (c *checker) oneOf(place diag.Place, value string, allowed ...string) {
	if value != "" && !slices.Contains(allowed, value) {
		c.invalid(place, "%s cannot be %q", place, diag.Short(value)).Hint("use one of %s", strings.Join(allowed, ", "))
	}
}

func (c *checker) within(place diag.Place, value *int32, low, high int32) {
	if value != nil && (*value < low || *value > high) {
		c.invalid(place, "%s cannot be %d", place, *value).Hint("use %d to %d", low, high)
	}
}

func (c *checker) id(place diag.Place, id, prefix string) {
	if rest, ok := strings.CutPrefix(id, prefix); id != "" && (!ok || !text.IsMadeOf(rest, "-_")) {
		c.invalid(place, "%q is not an ID of the form %s0123abcd", diag.Short(id), prefix).Hint("give one ID for each item")
	}
}

func (c *checker) images(config userdata.Config) {
	for i, selector := range c.AMI {
		place := at("ami", strconv.Itoa(i))
		c.id(place, selector.ID, "ami-")
		searches := selector.Name != "" || len(selector.Tags) > 0
		switch {
		case selector.Alias != "" && (len(c.AMI) > 1 || searches || selector.ID+selector.Owner+selector.SSMParameter != ""):
			c.invalid(place, "an alias must be the only thing that selects the image").Hint("remove the rest")
		case selector.ID != "" && (searches || selector.Owner != ""):
			c.invalid(place, "an image's id cannot be combined with a name, tags or an owner").Hint("keep one")
		case selector.Alias != "":
			c.alias(place, selector.Alias, family.Of(config.Family), config.Cluster.KubernetesVersion)
		case !searches && selector.ID+selector.SSMParameter == "":
			c.invalid(place, "this term selects no image").Hint("give it an alias, id, ssmParameter, name or tags")
		}
	}
}

func (c *checker) alias(place diag.Place, s string, f *family.Family, kubernetesVersion string) {
	alias, err := ParseAlias(s)
	if alias.Family != "" && f.IsGenerated() && f.Name != string(alias.Family) {
		c.Errorf(place, diag.ImageMismatch, "the alias names a %s image, which cannot read user data for %s", alias.Family, f).
			Hint("change one of the two")
	}
	if err == nil {
		err = alias.Serves(kubernetesVersion)
	}
	if err != nil {
		c.invalid(place, "%v", err).Hint("correct the alias, or name an image by its ID")
	}
}

func (c *checker) selectors(field, prefix string, selectors []Selector) {
	for i, selector := range selectors {
		place := at(field, strconv.Itoa(i))
		c.id(place, selector.ID, prefix)
		_, hasEmptyKey := selector.Tags[""]
		switch {
		case selector.ID != "":
		case selector.Name != "" && field == "subnets":
			c.invalid(place, "%q selects no subnet", diag.Short(selector.Name)).Hint("give an ID, or tags such as Name=private-a")
		case selector.Name == "" &&
			(len(selector.Tags) == 0 || hasEmptyKey || slices.Contains(slices.Collect(maps.Values(selector.Tags)), "")):
			c.invalid(place, "this term is empty, or has an empty tag").Hint("give an id, or tags with values; * matches any value")
		}
	}
}

// The types of a NetworkInterface.
const (
	Interface = "interface"
	EFAOnly   = "efa-only"
)

var primaryInterface = NetworkInterface{InterfaceType: Interface}

func (c *checker) interfaces() {
	addressed := 0
	for i, one := range c.NetworkInterfaces {
		place := at("networkInterfaces", strconv.Itoa(i))
		c.oneOf(place.Child("interfaceType"), one.InterfaceType, Interface, EFAOnly)
		if one.InterfaceType != EFAOnly {
			addressed++
		}
		if slices.ContainsFunc(c.NetworkInterfaces[:i], func(other NetworkInterface) bool {
			return other.NetworkCardIndex == one.NetworkCardIndex &&
				(other.DeviceIndex == one.DeviceIndex || (one.InterfaceType == EFAOnly && other.InterfaceType == EFAOnly))
		}) {
			c.invalid(place, "a card takes one interface for each deviceIndex, and one that is efa-only").Hint("change or remove this one")
		}
	}
	if len(c.NetworkInterfaces) > 0 && !slices.Contains(c.NetworkInterfaces, primaryInterface) {
		c.invalid(at("networkInterfaces"), "the list lacks the primary interface").
			Hint("add {networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}")
	}
	if public := c.AssociatePublicIPAddress; addressed > 1 && public != nil && *public {
		c.invalid(at("associatePublicIPAddress"), "EC2 gives no public address to an instance with several interfaces").Hint("remove it")
	}
}

func (c *checker) tags() {
	const most = 50 - 4 // udgen's own
	if len(c.Tags) > most {
		c.invalid(at("tags"), "there are %d tags, and EC2's 50 leave room for %d", len(c.Tags), most).Hint("remove some")
	}
	for _, key := range slices.Sorted(maps.Keys(c.Tags)) {
		if key == "" || utf8.RuneCountInString(key) > 128 || utf8.RuneCountInString(c.Tags[key]) > 256 || strings.HasPrefix(key, "aws:") {
			c.invalid(at("tags", key), "EC2 refuses the tag %q", diag.Short(key)).
				Hint("a key has 1 to 128 characters and does not start with aws:, a value has up to 256")
		}
	}
}
