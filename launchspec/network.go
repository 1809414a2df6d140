package launchspec

import (
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// The types of a NetworkInterface.
const (
	Interface = "interface"
	EFAOnly   = "efa-only"
)

func (c *checker) checkSubnets() {
	for i, selector := range c.Subnets {
		place := at("subnets", strconv.Itoa(i))
		c.checkID(place, selector.ID, "subnet-")
		c.checkSelectsSomething(place, selector)

		// The short form reads a hole as a name, though its value may be an ID or tags.
		isByName := selector.ID == "" && selector.Name != ""
		if isByName && !text.HasHole(selector.Name) {
			c.invalid(place, "%q selects no subnet", finding.Short(selector.Name)).Hint("give an ID, or tags such as Name=private-a")
		}
	}
}

func (c *checker) checkSecurityGroups() {
	for i, selector := range c.SecurityGroups {
		place := at("securityGroups", strconv.Itoa(i))
		c.checkID(place, selector.ID, "sg-")
		c.checkSelectsSomething(place, selector)
	}
}

func (c *checker) checkSelectsSomething(place finding.Place, selector Selector) {
	if selector.ID != "" || selector.Name != "" {
		return
	}

	if len(selector.Tags) == 0 || hasEmptyTag(selector.Tags) {
		c.invalid(place, "this selector term is empty, or has a tag with an empty key or value").
			Hint("give an id, or tags with values; * matches any value")
	}
}

func hasEmptyTag(tags map[string]string) bool {
	for key, value := range tags {
		// In the short form, a hole may be a whole key=value.
		lacksValue := value == "" && !text.HasHole(key)
		if key == "" || lacksValue {
			return true
		}
	}
	return false
}

func (c *checker) checkInterfaces() {
	for i, one := range c.NetworkInterfaces {
		place := at("networkInterfaces", strconv.Itoa(i))
		c.checkOneOf(place.Child("interfaceType"), one.InterfaceType, Interface, EFAOnly)

		if slices.ContainsFunc(c.NetworkInterfaces[:i], one.conflictsWith) {
			c.invalid(place, "a network card can have only one interface for each deviceIndex, and only one that is efa-only").
				Hint("change or remove this one")
		}
	}

	if len(c.NetworkInterfaces) > 0 && !slices.ContainsFunc(c.NetworkInterfaces, NetworkInterface.canBePrimary) {
		c.invalid(at("networkInterfaces"), "networkInterfaces lacks the primary interface").
			Hint("add {networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}")
	}

	if lo.FromPtr(c.AssociatePublicIPAddress) && lo.CountBy(c.NetworkInterfaces, NetworkInterface.hasIPAddress) > 1 {
		c.invalid(at("associatePublicIPAddress"), "EC2 gives no public IP address to an instance with several network interfaces").
			Hint("remove it")
	}
}

func (n NetworkInterface) conflictsWith(other NetworkInterface) bool {
	if n.NetworkCardIndex != other.NetworkCardIndex {
		return false
	}

	areBothEFAOnly := n.InterfaceType == EFAOnly && other.InterfaceType == EFAOnly
	return n.DeviceIndex == other.DeviceIndex || areBothEFAOnly
}

func (n NetworkInterface) canBePrimary() bool {
	isFirst := n.NetworkCardIndex == 0 && n.DeviceIndex == 0
	return isFirst && (n.InterfaceType == Interface || text.HasHole(n.InterfaceType))
}

// hasIPAddress is false if the type is not known.
func (n NetworkInterface) hasIPAddress() bool {
	return n.InterfaceType != EFAOnly && !text.HasHole(n.InterfaceType)
}
