package amifamily

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/userdata"
)

// hardware is what the image must serve. An empty field allows any value.
type hardware struct {
	architecture Architecture
	variant      variant
}

func (h hardware) String() string {
	return strings.TrimSpace(string(h.architecture) + " " + string(h.variant))
}

// hardwareFor refuses instance types that no one image of a family serves. Where the family is not
// known, neither is whether accelerators matter.
func (r resolver) hardwareFor(name userdata.Family) (hardware, error) {
	infos, err := r.InstanceTypes()
	common := hardware{architecture: r.Architecture}

	for i, info := range infos {
		own := hardware{architecture: ArchitectureOf(info)}
		if name != "" {
			own.variant = variantOf(name, info)
		}

		if i > 0 && own != common {
			return common, present.Refuse(atInstanceTypes, finding.ImageMismatch, "put them in separate node groups",
				"%s (%s) and %s (%s) need different images", infos[0].InstanceType, common, info.InstanceType, own)
		}
		common = own

		series, _, _ := strings.Cut(string(info.InstanceType), ".")
		if slices.Contains(imagesOf[name].unsupported, series) {
			return common, present.Refuse(atInstanceTypes, finding.ImageMismatch, "use a newer instance type",
				"%s does not run on %s", name, info.InstanceType)
		}
	}
	return common, err
}

// misfit says why an image will not do. It is empty for one that fits.
type misfit struct {
	why string
	// wouldJoin says that a node would still boot and join.
	wouldJoin bool
}

func (r resolver) misfitOf(image types.Image) (misfit, error) {
	name := parseImageName(aws.ToString(image.Name))
	isOtherFamily := name.family != "" && name.family != r.Family
	if isOtherFamily && !family.Of(r.Family).PassesThrough() {
		return misfit{why: fmt.Sprintf("is of the family %s, and the user data is for %s", name.family, r.Family)}, nil
	}

	needed, err := r.hardwareFor(name.family)
	if err != nil {
		return misfit{}, err
	}
	return cmp.Or(needed.architectureMisfit(image), r.versionMisfit(name), needed.variantMisfit(name)), nil
}

func (h hardware) architectureMisfit(image types.Image) misfit {
	preferred := cmp.Or(h.architecture, X8664)
	own := cmp.Or(Architecture(image.Architecture), preferred)

	isSupported := own == X8664 || own == ARM64
	isAllowed := h.architecture == "" || own == h.architecture
	if isSupported && isAllowed {
		return misfit{}
	}
	return misfit{why: fmt.Sprintf("is for %s, not %s", own, preferred)}
}

func (r resolver) versionMisfit(name imageName) misfit {
	minor, _ := kubelet.Minor(r.KubernetesVersion)
	if areKnown := name.family != "" && minor != 0; !areKnown || name.minor == minor {
		return misfit{}
	}

	const mostBehind = 3 // kubelet's version skew
	return misfit{
		why:       fmt.Sprintf("is for Kubernetes 1.%d, not 1.%d", name.minor, minor),
		wouldJoin: name.minor < minor && name.minor >= minor-mostBehind,
	}
}

func (h hardware) variantMisfit(name imageName) misfit {
	if h.variant == "" || h.variant == name.variant {
		return misfit{}
	}
	return misfit{why: fmt.Sprintf("is the %s variant, and the instance types need %s", name.variant, h.variant), wouldJoin: true}
}

// candidate is an image that a selector has matched.
type candidate struct {
	Image
	misfit
	created time.Time

	isRefused bool
	// These say that nothing asks for an architecture or a variant, and that the image's is not the usual one.
	hasUnusualArchitecture, hasUnusualVariant bool
}

// drawbacks are in the order of their weight.
func (c candidate) drawbacks() []bool {
	return []bool{c.isRefused, c.why != "", c.hasUnusualArchitecture, c.hasUnusualVariant, c.Deprecated}
}

// compareCandidates puts the better one first.
func compareCandidates(a, b candidate) int {
	return cmp.Or(
		slices.CompareFunc(a.drawbacks(), b.drawbacks(), compareBools),
		b.created.Compare(a.created),
		strings.Compare(b.Name, a.Name),
		strings.Compare(a.ID, b.ID),
	)
}

// compareBools puts false first.
func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func (r resolver) choose(images []types.Image) (Image, error) {
	if len(images) == 0 {
		return Image{}, present.Refuse(atImage, finding.LaunchNoMatch, "check the ID or selector, its owner, and the region",
			"no available image matches")
	}

	candidates, err := r.candidatesOf(images)
	if err != nil {
		return Image{}, err
	}

	best := slices.MinFunc(candidates, compareCandidates)
	if best.isRefused {
		return Image{}, present.Refuse(atImage, finding.ImageMismatch, chooseAnother,
			"no image fits: %s (%s) %s", best.ID, best.Name, best.why)
	}

	chosen := best.Image
	chosen.Findings = best.findings()
	return chosen, nil
}

const chooseAnother = "choose an image for this family, Kubernetes version and hardware"

func (r resolver) candidatesOf(images []types.Image) ([]candidate, error) {
	// An image that the user names outright is taken with a warning if it can work.
	isNamedOutright := !slices.ContainsFunc(r.Selectors, isSearch)
	asked, _ := r.hardwareFor(family.Default) // misfitOf reports the error, for the image's own family

	var candidates []candidate
	for _, image := range images {
		unfit, err := r.misfitOf(image)
		if err != nil {
			return nil, err
		}

		isTolerated := unfit.wouldJoin && isNamedOutright
		candidates = append(candidates, candidate{
			Image:                  imageOf(image),
			misfit:                 unfit,
			created:                creationTime(image),
			isRefused:              unfit.why != "" && !isTolerated,
			hasUnusualArchitecture: asked.architecture == "" && Architecture(image.Architecture) != X8664,
			hasUnusualVariant:      asked.variant == "" && parseImageName(aws.ToString(image.Name)).variant != standard,
		})
	}
	return candidates, nil
}

func isSearch(s Selector) bool { return cmp.Or(s.ID, s.SSMParameter, s.Alias) == "" }

func (c candidate) findings() userdata.Findings {
	var r finding.Report
	r.Notef(atImage, finding.ImageChosen, "using the image %s (%s)", c.ID, c.Name)

	if c.why != "" {
		r.Warnf(atImage, finding.ImageMismatch, "the image %s %s", c.ID, c.why).Hint(chooseAnother)
	}
	if c.Deprecated {
		r.Warnf(atImage, finding.ImageDeprecated, "the image %s is deprecated", c.ID).
			Hint("it still launches, but gets no fixes: move to a newer one")
	}
	return present.Findings(&r)
}

func imageOf(described types.Image) Image {
	snapshots := map[string]int32{}
	for _, mapping := range described.BlockDeviceMappings {
		if mapping.Ebs != nil && mapping.Ebs.SnapshotId != nil {
			snapshots[aws.ToString(mapping.DeviceName)] = aws.ToInt32(mapping.Ebs.VolumeSize)
		}
	}

	return Image{
		ID:         aws.ToString(described.ImageId),
		Name:       aws.ToString(described.Name),
		Deprecated: isDeprecated(described),
		RootDevice: aws.ToString(described.RootDeviceName),
		Snapshots:  snapshots,
	}
}

func isDeprecated(image types.Image) bool {
	when, err := time.Parse(time.RFC3339, aws.ToString(image.DeprecationTime))
	return err == nil && !when.After(time.Now())
}

func creationTime(image types.Image) time.Time {
	when, _ := time.Parse(time.RFC3339, aws.ToString(image.CreationDate))
	return when.Truncate(time.Second)
}
