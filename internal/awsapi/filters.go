package awsapi

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// Filter makes one EC2 filter.
func Filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}

// TagFilter matches one tag; the value * matches any.
func TagFilter(key, value string) types.Filter {
	if value == "*" {
		return Filter("tag-key", key)
	}
	return Filter("tag:"+key, value)
}

// TagFilters match all the tags.
func TagFilters(tags map[string]string) []types.Filter {
	var filters []types.Filter
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		filters = append(filters, TagFilter(key, tags[key]))
	}
	return filters
}

// Pager is one of the SDK's paginators.
type Pager[Page, Options any] interface {
	HasMorePages() bool
	NextPage(ctx context.Context, options ...func(*Options)) (Page, error)
}

// All reads every page, empty ones included.
func All[Page, Options, Item any](ctx context.Context, pager Pager[Page, Options], items func(Page) []Item) ([]Item, error) {
	var all []Item
	for pager.HasMorePages() {
		page, err := pager.NextPage(ctx)
		if err != nil {
			return nil, Explain(err)
		}
		all = append(all, items(page)...)
	}
	return all, nil
}
