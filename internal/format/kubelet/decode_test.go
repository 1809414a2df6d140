package kubelet_test

import (
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestFields(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "maxPod: 5", Want: "warning kubelet-unknown:1", Says: "maxPods", Right: "maxPods: 5"},
		{
			Wrong: "logging: {formats: text}",
			Want:  "warning kubelet-unknown:1",
			Says:  "unknown kubelet field logging.formats",
			Right: "logging: {format: text}",
		},
		{
			Wrong: "logging.format: text",
			Want:  "warning kubelet-unknown:1",
			Says:  "unknown kubelet field logging.format",
			Right: "logging: {format: text}",
		},
		{Wrong: "logging: text", Says: "logging must be a map", Right: "logging: null"},
		{Wrong: "kubeReserved: [cpu]", Says: "kubeReserved must be a map", Right: "kubeReserved: {}"},
		{Wrong: "kind: Kubelet", Says: "must be KubeletConfiguration", Right: "kind: KubeletConfiguration"},
		{Wrong: "apiVersion: v1", Says: "must be kubelet.config.k8s.io/v1beta1", Right: "apiVersion: kubelet.config.k8s.io/v1beta1"},
	})
}

func TestTaintsInTheConfig(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "registerWithTaints: [{key: a, effect: NoSchedule, timeAdded: a}]",
			Want:  "error taint-invalid:1",
			Says:  "timeAdded",
			Right: "registerWithTaints: [{key: a, effect: NoSchedule, value: null}]",
		},
		{
			Wrong: "registerWithTaints: [{key: a, effect: NoSchedule, valeu: b}]",
			Want:  "warning kubelet-unknown:1",
			Says:  "unknown field valeu",
			Right: "registerWithTaints: [{key: a, effect: NoSchedule, value: b}]",
		},
		{
			Wrong: "registerWithTaints: [{key: a, effect: NoSchedule, value: true}]",
			Want:  "error taint-invalid:1",
			Says:  `quote it: "true"`,
			Right: "registerWithTaints: [{key: a, effect: NoSchedule, value: 'true'}]",
		},
		{
			Wrong: "registerWithTaints:\n  - {key: a, effect: NoSchedule}\n  - {key: b}",
			Want:  "error taint-invalid:3",
			Says:  "its effect must be",
			Right: "registerWithTaints: [${X}]",
		},
	})
}

// checkSettings reads a config as the group's own setting, which has paths and no lines.
var checkSettings = expect.InText(func(r *finding.Report, at finding.Place, config string) {
	documents, _ := tree.ParseYAML(r, at, config, tree.Dialect{})
	decoder := kubelet.Decoder{Report: r, At: finding.Setting("kubelet")}

	settings := decoder.Decode(documents[0])
	decoder.TakeTaints(&settings)
})

func TestTheGroupsOwnSettings(t *testing.T) {
	expect.Rules(t, checkSettings, []rule{
		{Name: "auto", Wrong: "maxPods: auto", Want: "error max-pods-auto", Says: "--discover", Right: "maxPods: '58'"},
		{Name: "dots", Wrong: "logging.verbosity: a", Want: "error kubelet-invalid", Says: "an integer", Right: "logging.verbosity: 2"},
		{Name: "a list", Wrong: "clusterDNS: [[a]]", Want: "error kubelet-invalid", Says: "a list of strings", Right: "clusterDNS: a,b"},
		{
			Name:  "a taint",
			Wrong: "registerWithTaints: [{key: a, value: [1]}]",
			Want:  "error taint-invalid",
			Says:  "must be a string",
			Right: "registerWithTaints: [{key: a, value: 1}]",
		},
	})
}
