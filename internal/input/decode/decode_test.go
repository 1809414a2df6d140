package decode_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/decode"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

type settings struct {
	Name    string                     `json:"name"`
	Count   int32                      `json:"count"`
	Limit   *int32                     `json:"limit,omitempty"`
	Enabled bool                       `json:"enabled"`
	Labels  map[string]string          `json:"labels"`
	Zones   []string                   `json:"zones"`
	Extra   decode.Ignored             `json:"extra"`
	Taints  []userdata.Taint           `json:"taints"`
	Proxy   userdata.Proxy             `json:"proxy"`
	Images  []launchspec.ImageSelector `json:"images"`
	Subnets []launchspec.Selector      `json:"subnets"`
	Hidden  string                     `json:"-"`

	Launch   section `json:"launch"`
	Kubelet  section `json:"kubelet"`
	Template section `json:"template"`
}

type section struct {
	Size int32 `json:"size"`
}

func read(d *decode.Decoder, content string) settings {
	d.File = manifest.Parse("in.yaml", content)
	return decode.Into[settings](d, "", d.File.Documents[0])
}

// checkWith returns a check that reports as report does, with a fresh copy of the decoder for each input.
func checkWith(decoder decode.Decoder, report func(*decode.Decoder, *finding.Report)) func(string) userdata.Findings {
	return func(content string) userdata.Findings {
		d := decoder
		read(&d, content)

		var r finding.Report
		report(&d, &r)
		return present.Findings(&r)
	}
}

func TestValuesKeepTheirText(t *testing.T) {
	for content, want := range map[string]settings{
		"name: 1.30":                      {Name: "1.30"},
		"count: -3":                       {Count: -3},
		"limit: 0":                        {Limit: new(int32(0))},
		"limit: null":                     {},
		"limit: ${LIMIT}":                 {},
		"enabled: true":                   {Enabled: true},
		"labels: {a: 010, b: null, c: ~}": {Labels: map[string]string{"a": "010", "b": "null", "c": ""}},
		"zones: [a, b]":                   {Zones: []string{"a", "b"}},
		"zones: a":                        {Zones: []string{"a"}},
		"extra: [a]":                      {Extra: []any{"a"}},
		"count: many\nname: a":            {Name: "a"},
	} {
		expect.Equal(t, content, want, read(&decode.Decoder{}, content))
	}
}

func TestShortForms(t *testing.T) {
	for content, want := range map[string]settings{
		"taints: [a=b:NoSchedule]":            {Taints: []userdata.Taint{{Key: "a", Value: "b", Effect: userdata.NoSchedule}}},
		"taints: ['a=${B:=c}:NoSchedule']":    {Taints: []userdata.Taint{{Key: "a", Value: "${B:=c}", Effect: userdata.NoSchedule}}},
		"taints: [{key: a, effect: Unknown}]": {Taints: []userdata.Taint{{Key: "a", Effect: "Unknown"}}},
		"proxy: http://proxy:3128":            {Proxy: userdata.Proxy{HTTPS: "http://proxy:3128"}},
		"images: al2023@latest":               {Images: []launchspec.ImageSelector{{Alias: "al2023@latest"}}},
		"subnets: subnet-1":                   {Subnets: []launchspec.Selector{{ID: "subnet-1"}}},
	} {
		expect.Equal(t, content, want, read(&decode.Decoder{}, content))
	}
}

func TestFaults(t *testing.T) {
	const invalid, unknown = "error value-invalid:1", "error field-unknown:1"

	expect.Rules(t, checkWith(decode.Decoder{AlsoKnown: []string{"profile"}}, (*decode.Decoder).Report), []expect.Rule[string]{
		{Name: "a word for a number", Wrong: "count: many", Want: invalid, Says: `count must be an integer, not "many"`, Right: "count: 1"},
		{Name: "too large", Wrong: "limit: 2147483648", Want: invalid, Says: "an integer", Right: "limit: 2147483647"},
		{Name: "no boolean", Wrong: "enabled: 2", Want: invalid, Says: "write true or false", Right: "enabled: false"},
		{Name: "a list for a string", Wrong: "name: [a]", Want: invalid, Says: "write a string", Right: "name: a"},
		{Name: "a list for a map", Wrong: "labels: [a]", Want: invalid, Says: "a map, not a list", Right: "labels: {a: b}"},
		{Name: "a number for a section", Wrong: "launch: 1", Want: invalid, Says: "launch must be a map", Right: "launch:"},
		{
			Name:  "a string with a colon",
			Wrong: "zones:\n- a\n- b: c", Want: "error value-invalid:3", Says: "zones[1] must be a string, not a map",
			Right: "zones:\n- a\n- 'b: c'",
		},
		{Name: "its hint", Wrong: "name: {a: b}", Want: invalid, Says: "quote a value", Right: "name: 'a: b'"},
		{Name: "a misspelt field", Wrong: "lables: {}", Want: unknown, Says: `did you mean "labels"`, Right: "labels: {}"},
		{Name: "a field of another pass", Wrong: "profle: a", Want: unknown, Says: `did you mean "profile"`, Right: "name: a"},
		{Name: "anchors below the top", Wrong: "launch: {x-a: 1}", Want: unknown, Says: "the fields here are size", Right: "x-a: 1"},
		{Name: "a field that is never stored", Wrong: "'-': a", Want: unknown, Says: "unknown field -", Right: "name: a"},
		{
			Name:  "a template outside the launch fields",
			Wrong: "count: ${N}", Want: "error template-unexpanded:1", Says: "${N}",
			Right: "launch:\n  size: ${N}",
		},
		{Name: "no template in a launch field", Wrong: "launch: {size: N}", Want: invalid, Says: "launch.size", Right: "launch: {size: 1}"},
	})
}

func TestFaultsInAKubernetesKind(t *testing.T) {
	const unexpanded, atLaunch = "error template-unexpanded:2", "count: ${N}"

	expect.Rules(t, checkWith(decode.Decoder{IsKubernetes: true}, (*decode.Decoder).Report), []expect.Rule[string]{
		{Name: "a field that may be new", Wrong: "other: 1", Want: "warning field-unknown:1", Says: "other", Right: "count: 1"},
		{Name: "a template for kubelet", Wrong: "kubelet:\n  size: ${N}", Want: unexpanded, Says: "kubelet.size", Right: atLaunch},
		{Name: "a template for the node", Wrong: "template:\n  size: ${N}", Want: unexpanded, Says: "template.size", Right: atLaunch},
	})
}

func TestALaunchFieldMustBeExpandedAtLaunch(t *testing.T) {
	expect.Rules(t, checkWith(decode.Decoder{}, (*decode.Decoder).ReportAtLaunch), []expect.Rule[string]{{
		Name:  "and no fault is reported twice",
		Wrong: "launch:\n  size: ${N}", Want: "error template-unexpanded:2", Says: "launch.size",
		Right: "count: ${N}\nlaunch: {size: many}",
	}})
}

func TestVariablesWithNoValue(t *testing.T) {
	const unchecked = "note value-unchecked:1"

	expect.Rules(t, checkWith(decode.Decoder{AllowsVariables: true}, (*decode.Decoder).Report), []expect.Rule[string]{
		{Name: "for a number", Wrong: "count: ${N}", Want: unchecked, Says: "--var N=", Right: "name: ${N}"},
		{Name: "for a map", Wrong: "labels: $LABELS", Want: unchecked, Says: "--var LABELS=", Right: "labels: {a: $B}"},
		{Name: "for a field's name", Wrong: "${KEY}: 1", Want: unchecked, Says: "--var KEY=", Right: "count: 1"},
		{Name: "a $ that is none", Wrong: "count: $few", Want: "error value-invalid:1", Says: "$few", Right: "count: 1"},
	})
}

func TestKnownPassesOverOtherFields(t *testing.T) {
	d := decode.Decoder{File: manifest.Parse("in.yaml", "other: 1\nname: a\nlaunch: {nested: 1}")}
	expect.Equal(t, "settings", settings{Name: "a"}, decode.Known[settings](&d, d.File.Documents[0]))

	var unknown []string
	for _, field := range d.UnknownFields() {
		unknown = append(unknown, field.Key)
	}
	expect.Equal(t, "unknown fields", "nested", strings.Join(unknown, " "))
}
