package launchtemplate

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"golang.org/x/sync/errgroup"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
)

const pageSize = 500

// selectAll runs the selectors side by side. It is an error if an ID or a name matches nothing, or if no selector matches.
func selectAll[T any](field, idFilter string, selectors []Selector, describe func([]types.Filter) ([]T, error)) ([]T, error) {
	found := make([][]T, len(selectors))
	var calls errgroup.Group
	for i, selector := range selectors {
		calls.Go(func() error {
			matches, err := describe(filtersOf(selector, idFilter))
			if err != nil {
				return err
			}

			if name := cmp.Or(selector.ID, selector.Name); name != "" && len(matches) == 0 {
				return present.Refuse(at(field, strconv.Itoa(i)), finding.LaunchNoMatch, "check the ID or name, and the region",
					"EC2 does not know %s", name)
			}
			found[i] = matches
			return nil
		})
	}
	if err := calls.Wait(); err != nil {
		return nil, err
	}

	all := slices.Concat(found...)
	if len(all) == 0 {
		return nil, present.Refuse(at(field), finding.LaunchNoMatch, "check the tags, and the region",
			"nothing matches the selectors of %s", field)
	}
	return all, nil
}

func filtersOf(selector Selector, idFilter string) []types.Filter {
	switch {
	case selector.ID != "":
		return []types.Filter{awsapi.Filter(idFilter, selector.ID)}
	case selector.Name != "":
		return []types.Filter{awsapi.Filter("group-name", selector.Name)}
	}
	return awsapi.TagFilters(selector.Tags)
}

// idsOf returns the IDs, if every selector is one.
func idsOf(selectors []Selector) ([]string, bool) {
	var ids []string
	for _, selector := range selectors {
		if selector.ID == "" {
			return nil, false
		}
		ids = append(ids, selector.ID)
	}
	return sortedSet(ids), true
}

func sortedSet(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }

func (c *Client) securityGroups(ctx context.Context, selectors []Selector) ([]types.SecurityGroup, error) {
	return selectAll("securityGroups", "group-id", selectors, func(filters []types.Filter) ([]types.SecurityGroup, error) {
		pager := ec2.NewDescribeSecurityGroupsPaginator(c.Lookups,
			&ec2.DescribeSecurityGroupsInput{Filters: filters, MaxResults: aws.Int32(pageSize)})
		return awsapi.All(ctx, pager, func(page *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups })
	})
}

func (c *Client) subnets(ctx context.Context, selectors []Selector) ([]types.Subnet, error) {
	return selectAll("subnets", "subnet-id", selectors, func(filters []types.Filter) ([]types.Subnet, error) {
		pager := ec2.NewDescribeSubnetsPaginator(c.Lookups, &ec2.DescribeSubnetsInput{Filters: filters, MaxResults: aws.Int32(pageSize)})
		return awsapi.All(ctx, pager, func(page *ec2.DescribeSubnetsOutput) []types.Subnet { return page.Subnets })
	})
}

// nameOf takes the name out of an IAM ARN.
func nameOf(nameOrARN string) string { return nameOrARN[strings.LastIndexByte(nameOrARN, '/')+1:] }

func (c *Client) profileOfRole(ctx context.Context, role string) (*iamtypes.InstanceProfile, error) {
	pager := iam.NewListInstanceProfilesForRolePaginator(c.IAM, &iam.ListInstanceProfilesForRoleInput{RoleName: aws.String(nameOf(role))})
	profiles, err := awsapi.All(ctx, pager, func(page *iam.ListInstanceProfilesForRoleOutput) []iamtypes.InstanceProfile {
		return page.InstanceProfiles
	})
	switch {
	case awsapi.Code(err) == "NoSuchEntity":
		return nil, present.Refuse(at("role"), finding.LaunchNoMatch, "check its name, and the account", "IAM has no role %q", role)
	case err != nil:
		return nil, err
	case len(profiles) == 0:
		return nil, present.Refuse(at("role"), finding.LaunchNoMatch,
			"udgen creates nothing in IAM: run aws iam create-instance-profile and add-role-to-instance-profile",
			"the role %q has no instance profile", role)
	}

	best := slices.MinFunc(profiles, func(a, b iamtypes.InstanceProfile) int {
		byName := cmp.Compare(aws.ToString(a.InstanceProfileName), aws.ToString(b.InstanceProfileName))
		return cmp.Or(cmp.Compare(ownerOf(a), ownerOf(b)), byName)
	})
	return &best, nil
}

// profileOwner is who made an instance profile. Karpenter and EKS delete theirs, so the user's is the best.
type profileOwner uint8

const (
	madeByUser profileOwner = iota
	madeByEKS
	madeByKarpenter
)

func ownerOf(profile iamtypes.InstanceProfile) profileOwner {
	switch {
	case strings.HasPrefix(aws.ToString(profile.Path), "/karpenter/"):
		return madeByKarpenter
	case strings.HasPrefix(aws.ToString(profile.InstanceProfileName), "eks-"):
		return madeByEKS
	}
	return madeByUser
}
