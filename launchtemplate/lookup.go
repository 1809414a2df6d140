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
	"github.com/aws/aws-sdk-go-v2/service/eks"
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

func (c *Client) securityGroups(ctx context.Context, selectors []Selector) ([]string, error) {
	if ids, ok := idsOf(selectors); ok {
		return ids, nil
	}
	groups, err := selectAll("securityGroups", "group-id", selectors, func(filters []types.Filter) ([]types.SecurityGroup, error) {
		pager := ec2.NewDescribeSecurityGroupsPaginator(c.Lookups,
			&ec2.DescribeSecurityGroupsInput{Filters: filters, MaxResults: aws.Int32(pageSize)})
		return awsapi.All(ctx, pager, func(page *ec2.DescribeSecurityGroupsOutput) []types.SecurityGroup { return page.SecurityGroups })
	})
	var ids []string
	for _, group := range groups {
		ids = append(ids, aws.ToString(group.GroupId))
	}
	return sortedSet(ids), err
}

// subnets returns one subnet for each zone, since a fleet takes no more: the one
// with the most free addresses or, if the choice must be repeatable, the first.
func (c *Client) subnets(ctx context.Context, spec Spec, repeatable bool) ([]types.Subnet, error) {
	subnets, err := selectAll("subnets", "subnet-id", spec.Subnets, func(filters []types.Filter) ([]types.Subnet, error) {
		pager := ec2.NewDescribeSubnetsPaginator(c.Lookups, &ec2.DescribeSubnetsInput{Filters: filters, MaxResults: aws.Int32(pageSize)})
		return awsapi.All(ctx, pager, func(page *ec2.DescribeSubnetsOutput) []types.Subnet { return page.Subnets })
	})
	if err != nil {
		return nil, err
	}
	subnets = slices.DeleteFunc(subnets, func(subnet types.Subnet) bool {
		isIn := func(zones []string) bool {
			return slices.Contains(zones, aws.ToString(subnet.AvailabilityZone)) ||
				slices.Contains(zones, aws.ToString(subnet.AvailabilityZoneId))
		}
		return isIn(spec.ExcludedZones) || (len(spec.Zones) > 0 && !isIn(spec.Zones))
	})
	if len(subnets) == 0 {
		return nil, findings.Refuse(at("subnets"), diag.LaunchNoMatch, "widen the zones, or pass --subnet",
			"none of the subnets is in an allowed zone")
	}
	slices.SortFunc(subnets, func(a, b types.Subnet) int {
		roomier := cmp.Compare(aws.ToInt32(b.AvailableIpAddressCount), aws.ToInt32(a.AvailableIpAddressCount))
		if repeatable {
			roomier = 0
		}
		return cmp.Or(cmp.Compare(aws.ToString(a.AvailabilityZone), aws.ToString(b.AvailabilityZone)), roomier,
			cmp.Compare(aws.ToString(a.SubnetId), aws.ToString(b.SubnetId)))
	})
	return slices.CompactFunc(subnets, func(a, b types.Subnet) bool {
		return aws.ToString(a.AvailabilityZone) == aws.ToString(b.AvailabilityZone)
	}), nil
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
		if strings.HasPrefix(aws.ToString(profile.Path), "/karpenter/") || strings.HasPrefix(name, "eks-") {
			return "2" + name
		}
		return "1" + name
	}
	best := slices.MinFunc(profiles, func(a, b iamtypes.InstanceProfile) int { return strings.Compare(rank(a), rank(b)) })
	return &best, nil
}

// checkAccessEntry warns if the nodes' role cannot authenticate. The check is
// advice, so its own failure is a note.
func (b *builder) checkAccessEntry(ctx context.Context) {
	place, profile := at("role"), b.profile
	unchecked := func(err error) {
		reason, _, _ := strings.Cut(awsapi.Explain(err).Error(), "\n")
		b.Notef(place, diag.AccessEntry, "cannot check that the nodes' role has an access entry: %s", reason).
			Hint("without one, the nodes cannot join")
	}
	if profile == nil {
		place = at("instanceProfile")
		output, err := b.client.IAM.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{
			InstanceProfileName: aws.String(nameOf(b.Spec.InstanceProfile)),
		})
		if err != nil {
			unchecked(err)
			return
		}
		profile = output.InstanceProfile
	}
	if profile == nil || len(profile.Roles) == 0 {
		b.Warnf(place, diag.AccessEntry, "the instance profile has no role, so the nodes cannot join").
			Hint("run aws iam add-role-to-instance-profile")
		return
	}
	role, cluster, entryType := aws.ToString(profile.Roles[0].Arn), b.Config.Cluster.Name, "EC2_LINUX"
	if b.Config.Family.IsWindows() {
		entryType = "EC2_WINDOWS"
	}
	output, err := b.client.EKS.DescribeAccessEntry(ctx, &eks.DescribeAccessEntryInput{ClusterName: &cluster, PrincipalArn: &role},
		func(o *eks.Options) { o.RetryMaxAttempts = 1 })
	const create = "aws eks create-access-entry --cluster-name %s --principal-arn %s --type %s"
	switch {
	case awsapi.Code(err) == "ResourceNotFoundException":
		b.Warnf(place, diag.AccessEntry, "the cluster uses access entries only and has none for %s, so the nodes cannot join", role).
			Hint(create, cluster, role, entryType)
	case err != nil:
		unchecked(err)
	case output.AccessEntry != nil && aws.ToString(output.AccessEntry.Type) == "STANDARD":
		b.Warnf(place, diag.AccessEntry, "the access entry of %s has the type STANDARD, which is not for nodes", role).
			Hint("delete it, then: "+create, cluster, role, entryType)
	}
}
