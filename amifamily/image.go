package amifamily

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"golang.org/x/sync/errgroup"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

var atImage = diag.Setting("launch", "ami")

// SSM is the part of the SDK's client that Resolve needs.
type SSM interface {
	GetParameter(ctx context.Context, input *ssm.GetParameterInput, options ...func(*ssm.Options)) (*ssm.GetParameterOutput, error)
}

// Query asks for the image of a group of nodes.
type Query struct {
	Family userdata.Family
	// Selectors are alternatives. None means the family's latest image.
	Selectors []Selector
	// KubernetesVersion is needed for an alias, and narrows the choice otherwise.
	KubernetesVersion string
	// InstanceTypes returns the types that the image must serve. It is a function
	// so that their look-up can run beside that of the images. It may be nil.
	InstanceTypes func() ([]types.InstanceTypeInfo, error)
	// Architecture counts where there are no instance types; empty prefers X8664.
	Architecture Architecture
}

// Image is the choice of Resolve.
type Image struct {
	ID, Name   string
	Deprecated bool
	// RootDevice names its root volume, and Snapshots has the size in GiB of each of its volumes, by device.
	RootDevice string
	Snapshots  map[string]int32
	// Findings name the choice, and warn of what is odd about it.
	Findings userdata.Findings
}

// Resolve chooses one image. Of those that fit, one that is not deprecated goes
// first, then the newest, then the greater name.
func Resolve(ctx context.Context, images ec2.DescribeImagesAPIClient, parameters SSM, query Query) (Image, error) {
	r := resolver{query, images, parameters}
	if len(r.Selectors) == 0 {
		if family.Of(r.Family).PassesThrough() {
			return Image{}, findings.Refuse(atImage, diag.LaunchIncomplete, "set launch.ami or --ami",
				"the Custom family has no default image")
		}
		r.Selectors = []Selector{{Alias: Alias{Family: r.Family, Version: launchspec.Latest}.String()}}
	}
	if r.InstanceTypes == nil {
		r.InstanceTypes = func() ([]types.InstanceTypeInfo, error) { return nil, nil }
	}
	found := make([][]types.Image, len(r.Selectors))
	group, ctx := errgroup.WithContext(ctx)
	for i, selector := range r.Selectors {
		group.Go(func() (err error) {
			found[i], err = r.find(ctx, selector)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Image{}, err
	}
	return r.choose(slices.Concat(found...))
}

type resolver struct {
	Query
	images     ec2.DescribeImagesAPIClient
	parameters SSM
}

// need is the hardware that the image must serve. Empty fields are open.
type need struct {
	architecture Architecture
	variant      variant
}

// need reports instance types that no one image serves. Where the family is not
// known, neither is whether accelerators matter.
func (r resolver) need(name userdata.Family) (need, error) {
	infos, err := r.InstanceTypes()
	all := need{architecture: r.Architecture}
	for i, info := range infos {
		one := need{architecture: ArchitectureOf(info)}
		if name != "" {
			one.variant = variantOf(name, info)
		}
		if i > 0 && one != all {
			return all, findings.Refuse(atInstanceTypes, diag.ImageMismatch, "give each kind a group of its own",
				"%s (%s) and %s (%s) need different images", infos[0].InstanceType, all, info.InstanceType, one)
		}
		all = one
		if instanceFamily, _, _ := strings.Cut(string(info.InstanceType), "."); slices.Contains(imagesOf[name].unsupported,
			instanceFamily) {
			return all, findings.Refuse(atInstanceTypes, diag.ImageMismatch, "use a later instance type", "%s does not run on %s", name,
				info.InstanceType)
		}
	}
	return all, err
}

func (n need) String() string {
	return strings.TrimSpace(string(n.architecture) + " " + string(n.variant))
}

func (r resolver) find(ctx context.Context, selector Selector) ([]types.Image, error) {
	var err error
	if selector.Alias != "" {
		selector.SSMParameter, err = r.aliasParameter(selector.Alias)
	}
	if err == nil && selector.ID == "" && selector.SSMParameter != "" {
		selector.ID, err = r.readParameter(ctx, selector.SSMParameter)
	}
	if err != nil {
		return nil, err
	}
	input := &ec2.DescribeImagesInput{IncludeDeprecated: aws.Bool(true), MaxResults: aws.Int32(1000)}
	input.Filters = []types.Filter{awsapi.Filter("state", "available")}
	if selector.ID != "" {
		input.Filters = append(input.Filters, awsapi.Filter("image-id", selector.ID))
	} else {
		input.Filters = append(input.Filters, awsapi.TagFilters(selector.Tags)...)
		if selector.Name != "" {
			// Anyone can publish an image under any name.
			input.Filters, input.Owners = append(input.Filters, awsapi.Filter("name", selector.Name)), []string{"self", "amazon"}
		}
		if selector.Owner != "" {
			input.Owners = []string{selector.Owner}
		}
	}
	return awsapi.All(ctx, ec2.NewDescribeImagesPaginator(r.images, input), func(page *ec2.DescribeImagesOutput) []types.Image {
		return page.Images
	})
}

func (r resolver) aliasParameter(s string) (string, error) {
	alias, err := ParseAlias(s)
	if err == nil {
		err = alias.Serves(r.KubernetesVersion)
	}
	if err != nil {
		return "", findings.Refuse(atImage, diag.LaunchInvalid, "correct the alias, or name an image by its ID", "%v", err)
	}
	minor, known := kubelet.Minor(r.KubernetesVersion)
	if !known {
		return "", findings.Refuse(atImage, diag.LaunchIncomplete, "set cluster.kubernetesVersion",
			"the alias %s needs the Kubernetes version", alias)
	}
	n, err := r.need(alias.Family)
	if err != nil {
		return "", err
	}
	path := imagesOf[alias.Family].parameter(alias, "1."+strconv.Itoa(minor), cmp.Or(n.architecture, X8664), cmp.Or(n.variant, standard))
	if path == "" {
		return "", findings.Refuse(atImage, diag.ImageMismatch, "use other instance types, or another family", "EKS has no %s image for %s",
			alias.Family, n)
	}
	return path, nil
}

func (r resolver) readParameter(ctx context.Context, path string) (string, error) {
	output, err := r.parameters.GetParameter(ctx, &ssm.GetParameterInput{Name: &path})
	switch {
	case awsapi.Code(err) == "ParameterNotFound":
		return "", findings.Refuse(atImage, diag.LaunchNoMatch, "check the release, the Kubernetes version and the region",
			"there is no SSM parameter %s", path)
	case err != nil:
		return "", awsapi.Explain(err)
	case output.Parameter == nil || !strings.HasPrefix(aws.ToString(output.Parameter.Value), "ami-"):
		return "", findings.Refuse(atImage, diag.LaunchNoMatch, "EKS's parameters end in /image_id",
			"the SSM parameter %s holds no image ID", path)
	}
	return *output.Parameter.Value, nil
}

// misfit says why an image will not do; tolerable, that it would still boot and join.
type misfit struct {
	why       string
	tolerable bool
}

func (r resolver) misfitOf(image types.Image) (misfit, error) {
	name := parseImageName(aws.ToString(image.Name))
	if name.family != "" && !family.Of(r.Family).PassesThrough() && name.family != r.Family {
		return misfit{why: fmt.Sprintf("is of the family %s, and the user data is for %s", name.family, r.Family)}, nil
	}
	n, err := r.need(name.family)
	minor, _ := kubelet.Minor(r.KubernetesVersion)
	switch architecture := cmp.Or(Architecture(image.Architecture), n.architecture, X8664); {
	case architecture != cmp.Or(n.architecture, architecture) || (architecture != X8664 && architecture != ARM64):
		return misfit{why: fmt.Sprintf("is for %s, not %s", architecture, cmp.Or(n.architecture, X8664))}, err
	case name.family != "" && minor != 0 && name.minor != minor:
		const kubeletSkew = 3
		return misfit{
			fmt.Sprintf("is for Kubernetes 1.%d, not 1.%d", name.minor, minor), name.minor < minor && name.minor >= minor-kubeletSkew,
		}, err
	case n.variant != "" && n.variant != name.variant:
		return misfit{fmt.Sprintf("is the %s build, and the instance types call for %s", name.variant, n.variant), true}, err
	}
	return misfit{}, err
}

func (r resolver) choose(images []types.Image) (Image, error) {
	if len(images) == 0 {
		return Image{}, findings.Refuse(atImage, diag.LaunchNoMatch, "check the ID or selector, its owner, and the region",
			"no available image matches")
	}
	now := time.Now()
	isDeprecated := func(image types.Image) bool {
		when, err := time.Parse(time.RFC3339, aws.ToString(image.DeprecationTime))
		return err == nil && !when.After(now)
	}
	type candidate struct {
		types.Image
		misfit
		rank []bool // each is worse if true
	}
	// An image that the user names outright is taken with a warning if it can work.
	outright := !slices.ContainsFunc(r.Selectors, func(s Selector) bool { return s.ID+s.SSMParameter+s.Alias == "" })
	open, _ := r.need(family.Default)
	var candidates []candidate
	for _, image := range images {
		unfit, err := r.misfitOf(image)
		if err != nil {
			return Image{}, err
		}
		unfit.tolerable = unfit.why == "" || (unfit.tolerable && outright)
		candidates = append(candidates, candidate{image, unfit, []bool{
			!unfit.tolerable, unfit.why != "",
			open.architecture == "" && Architecture(image.Architecture) != X8664,
			open.variant == "" && parseImageName(aws.ToString(image.Name)).variant != standard,
			isDeprecated(image),
		}})
	}
	best := slices.MinFunc(candidates, func(a, b candidate) int {
		return cmp.Or(slices.CompareFunc(a.rank, b.rank, compareBools), created(b.Image).Compare(created(a.Image)),
			strings.Compare(aws.ToString(b.Name), aws.ToString(a.Name)), strings.Compare(aws.ToString(a.ImageId), aws.ToString(b.ImageId)))
	})
	chosen := Image{ID: aws.ToString(best.ImageId), Name: aws.ToString(best.Name), Deprecated: isDeprecated(best.Image)}
	chosen.RootDevice, chosen.Snapshots = aws.ToString(best.RootDeviceName), map[string]int32{}
	for _, mapping := range best.BlockDeviceMappings {
		if mapping.Ebs != nil && mapping.Ebs.SnapshotId != nil {
			chosen.Snapshots[aws.ToString(mapping.DeviceName)] = aws.ToInt32(mapping.Ebs.VolumeSize)
		}
	}
	const hint = "choose an image for this family, Kubernetes version and hardware"
	if !best.tolerable {
		return Image{}, findings.Refuse(atImage, diag.ImageMismatch, hint, "no image fits: %s (%s) %s", chosen.ID, chosen.Name, best.why)
	}
	var report diag.Report
	report.Notef(atImage, diag.ImageChosen, "using the image %s (%s)", chosen.ID, chosen.Name)
	if best.why != "" {
		report.Warnf(atImage, diag.ImageMismatch, "the image %s %s", chosen.ID, best.why).Hint(hint)
	}
	if chosen.Deprecated {
		report.Warnf(atImage, diag.ImageDeprecated, "the image %s is deprecated", chosen.ID).
			Hint("it still launches, but gets no fixes: move to a newer one")
	}
	chosen.Findings = findings.Of(&report)
	return chosen, nil
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func created(image types.Image) time.Time {
	when, _ := time.Parse(time.RFC3339, aws.ToString(image.CreationDate))
	return when.Truncate(time.Second)
}
