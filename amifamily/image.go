package amifamily

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"golang.org/x/sync/errgroup"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/catalog/imagename"
	"github.com/udgen/udgen/internal/catalog/release"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

var atImage = finding.Setting("launch", "ami")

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
	if len(query.Selectors) == 0 {
		if family.Of(query.Family).PassesThrough() {
			return Image{}, present.Refuse(atImage, finding.LaunchIncomplete, "set launch.ami or --ami",
				"the Custom family has no default image")
		}
		latest := Alias{Family: query.Family, Version: launchspec.Latest}
		query.Selectors = []Selector{{Alias: latest.String()}}
	}
	if query.InstanceTypes == nil {
		query.InstanceTypes = func() ([]types.InstanceTypeInfo, error) { return nil, nil }
	}

	r := resolver{Query: query, images: images, parameters: parameters}
	matches, err := r.findAll(ctx)
	if err != nil {
		return Image{}, err
	}
	return r.choose(matches)
}

type resolver struct {
	Query
	images     ec2.DescribeImagesAPIClient
	parameters SSM
}

// findAll runs the selectors side by side.
func (r resolver) findAll(ctx context.Context) ([]types.Image, error) {
	found := make([][]types.Image, len(r.Selectors))
	calls, ctx := errgroup.WithContext(ctx)
	for i, selector := range r.Selectors {
		calls.Go(func() (err error) {
			found[i], err = r.find(ctx, selector)
			return err
		})
	}

	err := calls.Wait()
	return slices.Concat(found...), err
}

// find takes an alias to its SSM parameter, and a parameter to its ID, before it asks EC2.
func (r resolver) find(ctx context.Context, selector Selector) ([]types.Image, error) {
	var err error
	if selector.Alias != "" {
		selector.SSMParameter, err = r.aliasParameter(selector.Alias)
		if err != nil {
			return nil, err
		}
	}

	if selector.ID == "" && selector.SSMParameter != "" {
		selector.ID, err = r.readParameter(ctx, selector.SSMParameter)
		if err != nil {
			return nil, err
		}
	}

	pager := ec2.NewDescribeImagesPaginator(r.images, searchFor(selector))
	return awsapi.All(ctx, pager, func(page *ec2.DescribeImagesOutput) []types.Image { return page.Images })
}

func searchFor(selector Selector) *ec2.DescribeImagesInput {
	input := &ec2.DescribeImagesInput{
		Filters:           []types.Filter{awsapi.Filter("state", "available")},
		IncludeDeprecated: aws.Bool(true),
		MaxResults:        aws.Int32(1000),
	}
	if selector.ID != "" {
		input.Filters = append(input.Filters, awsapi.Filter("image-id", selector.ID))
		return input
	}

	input.Filters = append(input.Filters, awsapi.TagFilters(selector.Tags)...)
	if selector.Name != "" {
		input.Filters = append(input.Filters, awsapi.Filter("name", selector.Name))
		input.Owners = []string{"self", "amazon"} // anyone can publish an image under any name
	}
	if selector.Owner != "" {
		input.Owners = []string{selector.Owner}
	}
	return input
}

func (r resolver) aliasParameter(written string) (string, error) {
	alias, err := ParseAlias(written)
	if err == nil {
		err = alias.Serves(r.KubernetesVersion)
	}
	if err != nil {
		return "", present.Refuse(atImage, finding.LaunchInvalid, "correct the alias, or name an image by its ID", "%v", err)
	}

	minor, isKnown := kubelet.Minor(r.KubernetesVersion)
	if !isKnown {
		return "", present.Refuse(atImage, finding.LaunchIncomplete, "set cluster.kubernetesVersion",
			"the alias %s needs the Kubernetes version", alias)
	}

	needed, err := r.hardwareFor(alias.Family)
	if err != nil {
		return "", err
	}

	kubernetes := "1." + strconv.Itoa(minor)
	path := imagesOf[alias.Family].parameter(alias, kubernetes, cmp.Or(needed.architecture, X8664), cmp.Or(needed.variant, standard))
	if path == "" {
		return "", present.Refuse(atImage, finding.ImageMismatch, "use other instance types, or another family",
			"EKS has no %s image for %s", alias.Family, needed)
	}
	return path, nil
}

func (r resolver) readParameter(ctx context.Context, path string) (string, error) {
	output, err := r.parameters.GetParameter(ctx, &ssm.GetParameterInput{Name: &path})
	switch {
	case awsapi.Code(err) == "ParameterNotFound":
		return "", refuseMissingParameter(path)
	case err != nil:
		return "", awsapi.Explain(err)
	case output.Parameter == nil || !strings.HasPrefix(aws.ToString(output.Parameter.Value), "ami-"):
		return "", present.Refuse(atImage, finding.LaunchNoMatch, "EKS's parameters end in /image_id",
			"the SSM parameter %s holds no image ID", path)
	}
	return *output.Parameter.Value, nil
}

// refuseMissingParameter gives the cause if udgen's table knows one. The table refuses nothing by itself, as SSM knows better.
func refuseMissingParameter(path string) error {
	image := imagename.Parse(path)
	if minor, isKnown := image.Minor(); isKnown {
		if missing := release.Check(family.Of(image.Family), image.Release, minor); missing != nil {
			return present.Refuse(atImage, finding.LaunchNoMatch, missing.Remedy, "there is no SSM parameter %s; %s", path, missing.Cause)
		}
	}

	return present.Refuse(atImage, finding.LaunchNoMatch, "check the release, the Kubernetes version and the region",
		"there is no SSM parameter %s", path)
}
