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
	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"github.com/udgen/udgen/internal/awsapi"
)

// Group is what has udgen's tags for one group of one cluster.
type Group struct {
	Cluster   string           `json:"cluster"`
	Name      string           `json:"name"`
	Templates []ListedTemplate `json:"templates"`
	Instances []ListedInstance `json:"instances"`
}

// ListedTemplate is a launch template, with the numbers of two of its versions.
type ListedTemplate struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Latest  int64  `json:"latestVersion"`
	Default int64  `json:"defaultVersion"`
}

// ListedInstance is an instance that was made from one of udgen's templates.
type ListedInstance struct {
	Instance
	State string `json:"state"`
	// TemplateID and Version are empty if EC2's tags do not tell them.
	TemplateID string `json:"templateID"`
	Version    int64  `json:"version"`
	// Outdated says that its template has a later version.
	Outdated bool `json:"outdated"`
	// Launched says that udgen launched it, and not an Auto Scaling group or a managed node group.
	Launched bool `json:"launched"`
}

// List reads udgen's templates, and their instances that are not terminated. An empty cluster means all.
func (c *Client) List(ctx context.Context, cluster string) ([]Group, error) {
	const templatesInPage = 200
	filters := awsapi.TagFilters(map[string]string{clusterTag: cmp.Or(cluster, "*")})
	var templates []types.LaunchTemplate
	var instances []types.Instance
	var calls errgroup.Group
	calls.Go(func() (err error) {
		input := &ec2.DescribeLaunchTemplatesInput{Filters: filters, MaxResults: aws.Int32(templatesInPage)}
		templates, err = awsapi.All(ctx, ec2.NewDescribeLaunchTemplatesPaginator(c.Templates, input),
			func(page *ec2.DescribeLaunchTemplatesOutput) []types.LaunchTemplate { return page.LaunchTemplates })
		return err
	})
	calls.Go(func() (err error) {
		instances, err = c.describeInstances(ctx, filters[0],
			awsapi.Filter("instance-state-name", "pending", "running", "shutting-down", "stopping", "stopped"))
		return err
	})
	if err := calls.Wait(); err != nil {
		return nil, err
	}
	return groupsOf(templates, instances), nil
}

func groupsOf(templates []types.LaunchTemplate, instances []types.Instance) []Group {
	groups, latest := map[[2]string]*Group{}, map[string]int64{}
	groupOf := func(tags []types.Tag) *Group {
		key := [2]string{awsapi.TagValue(tags, clusterTag), awsapi.TagValue(tags, groupTag)}
		if groups[key] == nil {
			groups[key] = &Group{key[0], key[1], []ListedTemplate{}, []ListedInstance{}}
		}
		return groups[key]
	}
	for _, t := range lo.Filter(templates, func(t types.LaunchTemplate, _ int) bool { return isOurs(t.Tags) }) {
		g, id := groupOf(t.Tags), aws.ToString(t.LaunchTemplateId)
		latest[id] = aws.ToInt64(t.LatestVersionNumber)
		g.Templates = append(g.Templates, ListedTemplate{id, aws.ToString(t.LaunchTemplateName), latest[id],
			aws.ToInt64(t.DefaultVersionNumber)})
	}
	for _, i := range lo.Filter(instances, func(i types.Instance, _ int) bool { return isOurs(i.Tags) }) {
		g, id := groupOf(i.Tags), awsapi.TagValue(i.Tags, templateIDTag)
		version, _ := strconv.ParseInt(awsapi.TagValue(i.Tags, versionTag), 10, 64)
		g.Instances = append(g.Instances, ListedInstance{
			instanceOf(i), string(lo.FromPtr(i.State).Name), id, version, version > 0 && version < latest[id], wasLaunchedByUs(i.Tags),
		})
	}
	all := lo.FromSlicePtr(lo.Values(groups))
	for _, g := range all {
		slices.SortFunc(g.Templates, func(a, b ListedTemplate) int { return strings.Compare(a.Name, b.Name) })
		slices.SortFunc(g.Instances, func(a, b ListedInstance) int { return strings.Compare(a.ID, b.ID) })
	}
	slices.SortFunc(all, func(a, b Group) int {
		return cmp.Or(strings.Compare(a.Cluster, b.Cluster), strings.Compare(a.Name, b.Name))
	})
	return all
}
