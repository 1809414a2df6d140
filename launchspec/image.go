package launchspec

import (
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// ImageSelector picks images. Its fields must all match; an Alias or ID stands alone.
type ImageSelector struct {
	Alias        string `json:"alias,omitempty"`
	ID           string `json:"id,omitempty"`
	SSMParameter string `json:"ssmParameter,omitempty"`
	// Name may hold wildcards. With no Owner it matches the account's own images and Amazon's.
	Name  string            `json:"name,omitempty"`
	Owner string            `json:"owner,omitempty"`
	Tags  map[string]string `json:"tags,omitempty"`
}

// ParseImageSelector reads the short form of a selector: an alias, an image ID, the
// path or ARN of an SSM parameter, or else a name.
func ParseImageSelector(s string) ImageSelector {
	parameter, hasSSMPrefix := strings.CutPrefix(strings.TrimPrefix(s, "resolve:"), "ssm:")
	isPathOrARN := strings.HasPrefix(s, "/") || strings.HasPrefix(s, "arn:")
	isFamilyName := family.Of(s).Name != ""

	switch {
	case strings.HasPrefix(s, "ami-"):
		return ImageSelector{ID: s}
	case hasSSMPrefix || isPathOrARN:
		return ImageSelector{SSMParameter: parameter}
	case strings.Contains(s, "@") || isFamilyName:
		return ImageSelector{Alias: s}
	}
	return ImageSelector{Name: s}
}

// FamilyOf is the family of the alias among the selectors, or "".
func FamilyOf(selectors []ImageSelector) userdata.Family {
	return aliasAmong(selectors).Family
}

// aliasAmong is empty if there is none.
func aliasAmong(selectors []ImageSelector) (alias Alias) {
	if written := firstAlias(selectors); written != "" {
		alias, _ = ParseAlias(written) // Check reports what is wrong with it
	}
	return alias
}

// ReleaseOf is the release that the alias among the selectors pins, or "".
func ReleaseOf(selectors []ImageSelector) string {
	alias := aliasAmong(selectors)
	if alias.Version == Latest || text.HasHole(alias.Version) {
		return ""
	}
	return alias.Version
}

func firstAlias(selectors []ImageSelector) string {
	for _, selector := range selectors {
		if selector.Alias != "" {
			return selector.Alias
		}
	}
	return ""
}

// usesEKSImage reports whether the image is sure to have its family's disks. Every Windows image has the same root.
func (c *checker) usesEKSImage() bool {
	hasAlias := FamilyOf(c.AMI) != "" || text.HasHole(firstAlias(c.AMI))
	isDefault := len(c.AMI) == 0
	return hasAlias || isDefault || c.family.OS == "windows"
}

func (c *checker) checkImages() {
	for i, selector := range c.AMI {
		place := at("ami", strconv.Itoa(i))
		c.checkID(place, selector.ID, "ami-")
		c.checkImageSelector(place, selector)
	}
}

func (c *checker) checkImageSelector(place finding.Place, selector ImageSelector) {
	namesOneImage := selector.ID != "" || selector.SSMParameter != ""
	isSearch := selector.Name != "" || len(selector.Tags) > 0
	hasFilter := isSearch || selector.Owner != ""
	hasMoreThanAlias := len(c.AMI) > 1 || namesOneImage || hasFilter

	switch {
	case selector.Alias != "" && hasMoreThanAlias:
		c.invalid(place, "an alias cannot be combined with other AMI selector terms or fields").Hint("remove the rest")
	case selector.Alias != "":
		c.checkAlias(place, selector.Alias)
	case selector.ID != "" && hasFilter:
		c.invalid(place, "an image's id cannot be combined with a name, tags or an owner").Hint("keep either the id or the rest")
	case !namesOneImage && !isSearch:
		c.invalid(place, "this term selects no image").Hint("give it an alias, id, ssmParameter, name or tags")
	}
}

func (c *checker) checkAlias(place finding.Place, written string) {
	name, _, _ := strings.Cut(written, "@")
	if text.HasHole(name) {
		c.Unchecked(place, written)
		return
	}

	alias, err := ParseAlias(written)
	if alias.Family != "" {
		c.checkAliasFamily(place, alias)
	}

	// All that is left to be wrong with an alias that has a family is its release.
	if c.Unchecked(place, alias.Version) {
		err = nil
	}
	if err != nil {
		c.invalid(place, "%v", err).Hint("correct the alias, or name an image by its ID")
	} else if err := c.serves(alias); err != nil {
		c.invalid(place, "%v", err).Hint("move to a family that has one, or name an image by its ID")
	}
}

func (c *checker) checkAliasFamily(place finding.Place, alias Alias) {
	if c.skipsForFamily() || !c.family.IsGenerated() {
		return
	}

	if c.family.Name != string(alias.Family) {
		c.Errorf(place, finding.ImageMismatch, "the alias names a %s image, which cannot read user data for %s", alias.Family, c.family).
			Hint("change the alias or the family")
	}
}

// serves is [Alias.Serves] for the cluster's version. That matters only to a family that lacks images for some versions.
func (c *checker) serves(alias Alias) error {
	version := c.config.Cluster.KubernetesVersion
	f := family.Of(alias.Family)

	lacksSomeVersions := f.FirstMinor != 0 || f.LastMinor != 0
	if lacksSomeVersions && c.Unchecked(finding.Setting("cluster", "kubernetesVersion"), version) {
		return nil
	}
	return alias.Serves(version)
}
