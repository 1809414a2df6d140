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
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/findings"
)

const pageSize = 500

// selectAll runs the selectors side by side. A term that matches nothing is an
// error if it names one thing outright, or if all of them do.
func selectAll[T any](field, idFilter string, selectors []Selector, describe func([]types.Filter) ([]T, error)) ([]T, error) {
	found := make([][]T, len(selectors))
	var group errgroup.Group
	for i, selector := range selectors {
		group.Go(func() (err error) {
			filters := awsapi.TagFilters(selector.Tags)
			if selector.ID != "" {
				filters = []types.Filter{awsapi.Filter(idFilter, selector.ID)}
			} else if selector.Name != "" {
				filters = []types.Filter{awsapi.Filter("group-name", selector.Name)}
			}
			found[i], err = describe(filters)
			if name := cmp.Or(selector.ID, selector.Name); err == nil && len(found[i]) == 0 && name != "" {
				return findings.Refuse(at(field, strconv.Itoa(i)), diag.LaunchNoMatch, "check it, and the region", "EC2 does not know %s",
					name)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if all := slices.Concat(found...); len(all) > 0 {
		return all, nil
	}
	return nil, findings.Refuse(at(field), diag.LaunchNoMatch, "check the tags, and the region", "nothing matches the selectors of %s",
		field)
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
		return nil, findings.Refuse(at("role"), diag.LaunchNoMatch, "check its name, and the account", "IAM has no role %q", role)
	case err != nil:
		return nil, err
	case len(profiles) == 0:
		return nil, findings.Refuse(at("role"), diag.LaunchNoMatch,
			"udgen creates nothing in IAM: run aws iam create-instance-profile and add-role-to-instance-profile",
			"the role %q has no instance profile", role)
	}
	// Karpenter and EKS delete the profiles that they made, so any other goes first.
	rank := func(profile iamtypes.InstanceProfile) string {
		name := aws.ToString(profile.InstanceProfileName)
		if isKarpenters(profile) {
			return "3" + name
		} else if strings.HasPrefix(name, "eks-") {
			return "2" + name
		}
		return "1" + name
	}
	best := slices.MinFunc(profiles, func(a, b iamtypes.InstanceProfile) int { return strings.Compare(rank(a), rank(b)) })
	return &best, nil
}
