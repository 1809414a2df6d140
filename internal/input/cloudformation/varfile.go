package cloudformation

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/text"
)

// ParseParameters reads a file of parameters as the AWS CLI or CodePipeline takes it: a list of NAME=VALUE or of
// ParameterKey and ParameterValue, or a map under Parameters. It returns false for any other text.
func ParseParameters(content string) (values map[string]string, isParameters bool) {
	documents, isValid := tree.ParseYAML(new(finding.Report), finding.Place{}, text.Decode(content), tree.Dialect{})
	if !isValid || len(documents) != 1 {
		return nil, false
	}
	root := documents[0].Closest([]string{"Parameters"})

	values = map[string]string{}
	for _, item := range root.Items() {
		if name, value, isPair := strings.Cut(item.String(), "="); isPair {
			values[name] = value
			continue
		}

		name, value := item.Get("ParameterKey"), item.Get("ParameterValue")
		if name == nil {
			return nil, false
		}
		if value.IsScalar() { // and not UsePreviousValue
			values[name.Text] = value.Text
		}
	}

	for _, entry := range root.Entries() {
		if !entry.IsScalar() {
			return nil, false
		}
		values[entry.Key] = entry.Text
	}
	return values, root.Is(tree.List) || (root.Is(tree.Map) && root != documents[0])
}
