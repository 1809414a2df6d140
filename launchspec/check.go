package launchspec

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/engine"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

func at(path ...string) finding.Place { return finding.Setting(append([]string{"launch"}, path...)...) }

// Check reports, without calling AWS, what EC2 would refuse. A value that holds
// an unexpanded ${VAR} is a finding with the code template-unexpanded, which a
// caller that does not launch may skip.
func (s Spec) Check(config userdata.Config) userdata.Findings {
	var r finding.Report
	check(&r, s, config)
	return present.Findings(&r)
}

func init() { engine.Register[engine.LaunchCheck[Spec, userdata.Config]](check) }

func check(r *finding.Report, spec Spec, config userdata.Config) {
	c := checker{Report: r, Spec: spec, config: config, family: family.Of(config.Family)}

	c.checkImages()
	c.checkSubnets()
	c.checkSecurityGroups()
	c.checkChoices()
	c.checkRanges()
	c.checkExclusiveFields()
	c.checkMetadataEndpoint()
	c.checkVolumes()
	c.checkDeviceNames()
	c.checkInterfaces()
	c.checkTags()
}

// checker is the state of one Check. Any string may have a hole. A field with a hole counts as set.
type checker struct {
	*finding.Report
	Spec
	config userdata.Config
	family *family.Family
}

func (c *checker) invalid(place finding.Place, format string, args ...any) *finding.Finding {
	return c.Errorf(place, finding.LaunchInvalid, format, args...)
}

// skipsForFamily is for a check that needs the family. It reports whether that is a hole, and records it.
func (c *checker) skipsForFamily() bool {
	return c.Unchecked(finding.Setting("family"), string(c.config.Family))
}

func (c *checker) checkOneOf(place finding.Place, value string, allowed ...string) {
	if value == "" || c.Unchecked(place, value) {
		return
	}

	if !slices.Contains(allowed, value) {
		c.invalid(place, "%s cannot be %q", place, finding.Short(value)).Hint("use one of %s", strings.Join(allowed, ", "))
	}
}

// limits are the least and the most that a number may be.
type limits struct{ least, most int32 }

func (c *checker) checkWithin(place finding.Place, value *int32, allowed limits) {
	if value == nil {
		return
	}

	if *value < allowed.least || *value > allowed.most {
		c.invalid(place, "%s cannot be %d", place, *value).Hint("use %d to %d", allowed.least, allowed.most)
	}
}

func (c *checker) checkID(place finding.Place, id, prefix string) {
	if id != "" && !canBeID(id, prefix) {
		c.invalid(place, "%q is not an ID of the form %s0123abcd", finding.Short(id), prefix).Hint("give one ID for each item")
	}
}

func canBeID(id, prefix string) bool {
	if !text.IsMadeOf(id, "-_") {
		return false
	}

	// A hole may supply the prefix, or the rest of it.
	if start, _, _ := strings.Cut(id, text.HolePrefix); text.HasHole(id) && strings.HasPrefix(prefix, start) {
		return true
	}
	return strings.HasPrefix(id, prefix) && id != prefix
}

func (c *checker) checkChoices() {
	c.checkOneOf(at("capacityType"), string(c.CapacityType), string(OnDemand), string(Spot))
	c.checkOneOf(at("architecture"), string(c.Architecture), string(X8664), string(ARM64))
	c.checkOneOf(at("cni"), string(c.CNI), string(CNIDefault), string(CNIPrefixDelegation), string(CNICustomNetworking))
	c.checkOneOf(at("cpuOptions", "nestedVirtualization"), c.CPUOptions.NestedVirtualization, "enabled", "disabled")

	metadata := c.MetadataOptions
	c.checkOneOf(at("metadataOptions", "httpEndpoint"), metadata.HTTPEndpoint, "enabled", "disabled")
	c.checkOneOf(at("metadataOptions", "httpProtocolIPv6"), metadata.HTTPProtocolIPv6, "enabled", "disabled")
	c.checkOneOf(at("metadataOptions", "httpTokens"), metadata.HTTPTokens, "required", "optional")
}

func (c *checker) checkRanges() {
	c.checkWithin(at("metadataOptions", "httpPutResponseHopLimit"), c.MetadataOptions.HTTPPutResponseHopLimit, limits{least: 1, most: 64})

	tracking := c.ConnectionTracking
	c.checkWithin(at("connectionTracking", "tcpEstablishedTimeout"), tracking.TCPEstablishedTimeout, limits{least: 60, most: 432000})
	c.checkWithin(at("connectionTracking", "udpStreamTimeout"), tracking.UDPStreamTimeout, limits{least: 60, most: 180})
	c.checkWithin(at("connectionTracking", "udpTimeout"), tracking.UDPTimeout, limits{least: 30, most: 60})

	c.checkWithin(at("ipPrefixCount"), c.IPPrefixCount, limits{least: 0, most: math.MaxInt32})
}

func (c *checker) checkExclusiveFields() {
	if c.Role != "" && c.InstanceProfile != "" {
		c.invalid(at("role"), "role and instanceProfile are mutually exclusive").Hint("remove one of the two")
	}

	if group := c.PlacementGroupSelector; group.ID != "" && group.Name != "" {
		c.invalid(at("placementGroupSelector"), "a placement group takes an id or a name, not both").Hint("remove one of the two")
	}
}

func (c *checker) checkMetadataEndpoint() {
	if c.MetadataOptions.HTTPEndpoint != "disabled" || c.family.PassesThrough() {
		return
	}

	if !c.skipsForFamily() {
		c.Warnf(at("metadataOptions", "httpEndpoint"), finding.LaunchInvalid,
			"this turns off the instance metadata service (IMDS), from which a node reads its user data").
			Hint("remove it")
	}
}

// EC2's limits on the tags of one resource, of which udgen adds some.
const (
	mostTags        = 50
	udgensTags      = 4
	longestTagKey   = 128
	longestTagValue = 256
)

func (c *checker) checkTags() {
	if room := mostTags - udgensTags; len(c.Tags) > room {
		c.invalid(at("tags"), "there are %d tags, and at most %d fit: EC2 allows %d, and udgen adds %d",
			len(c.Tags), room, mostTags, udgensTags).
			Hint("remove some")
	}

	for _, key := range slices.Sorted(maps.Keys(c.Tags)) {
		isTooLong := leastLength(key) > longestTagKey || leastLength(c.Tags[key]) > longestTagValue
		isBadKey := key == "" || strings.HasPrefix(key, "aws:")
		if isTooLong || isBadKey {
			c.invalid(at("tags", key), "EC2 refuses the tag %q", finding.Short(key)).
				Hint("a key has 1 to %d characters and does not start with aws:, a value has up to %d", longestTagKey, longestTagValue)
		}
	}
}

// leastLength counts the characters outside holes.
func leastLength(s string) int { return utf8.RuneCountInString(text.WithoutHoles(s)) }
