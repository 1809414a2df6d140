package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/samber/lo"
	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/schema"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// Each key of the schema, and each key below one, is tried with a value of each type.
func TestCloudConfigSchemaAgreesWithCloudInit(t *testing.T) {
	generated := schema.MustParse([]byte(manual.Read(t, "internal/format/cloudinit/data/schema.json")))
	var configs []string
	for key, property := range generated.Properties {
		for _, value := range []string{"text", "true", "7", "[text]", "{}"} {
			configs = append(configs, fmt.Sprintf("%s: %s", key, value))
			for below := range property.Properties {
				configs = append(configs, fmt.Sprintf("%s: {%s: %s}", key, below, value))
			}
		}
	}
	for i, valid := range ask[bool](t, configs, "cloud-init-python", "testdata/cloud_config_schema.py") {
		var report finding.Report
		cloudinit.ReadConfig(&report, finding.Start(&finding.Source{}), configs[i])
		refused := report.Has(finding.CloudConfigInvalid) || report.Has(finding.CloudConfigUnknown)
		if refused == valid {
			t.Errorf("%s: the schema's verdict is %t, and udgen says %v", configs[i], valid, present.Findings(&report))
		}
	}
}

func TestCloudConfigsMergeAsInCloudInit(t *testing.T) {
	const earlier = "#cloud-config\nruncmd: [a, b]\nhostname: one\nntp: {servers: [a], enabled: true}\nlocale: C\n"
	const later = "#cloud-config\nruncmd: [c]\nhostname: two\nntp: {servers: [b, c], pools: [p]}\ntimezone: UTC\n"
	var rules []string
	for _, list := range []string{"", "list()", "list(append)", "list(prepend)", "list(replace)", "list(no_replace)", "lists(append)"} {
		for _, dict := range []string{
			"", "dict()", "dict(replace)", "dict(no_replace,recurse_list)", "dict(recurse_array)", "dict(recurse_list,recurse_str)",
			"dict(allow_delete)",
		} {
			for _, str := range []string{"", "str(append)"} {
				rules = append(rules, strings.Join(lo.Compact([]string{list, dict, str}), "+"))
			}
		}
	}
	archives := lo.Map(rules, func(rule string, _ int) []byte {
		header := ""
		if rule != "" {
			header = "Merge-Type: " + rule + "\n"
		}
		return []byte(sample.Archive("Content-Type: text/cloud-config\n\n"+earlier, header+"Content-Type: text/cloud-config\n\n"+later))
	})
	for i, actual := range cloudInit(t, archives...) {
		var said map[string]any
		check(t, yaml.Unmarshal([]byte(must(userdata.Inspect(string(archives[i])))(t).Rest[0].Content), &said))
		equal(t, "the result of "+rules[i], actual.Config, said)
	}
}
