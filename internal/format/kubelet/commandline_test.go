package kubelet_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestFlagsThatSetAField(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "--fail-swap-on=yes", Want: flagRefused, Says: "takes true or false", Right: "--fail-swap-on=T"},
		{
			Wrong: "--feature-gates=MemoryQoS",
			Want:  flagRefused,
			Says:  "write each entry as key=value",
			Right: "--feature-gates=MemoryQoS=true",
		},
		{Wrong: "--feature-gates=MemoryQoS=yes", Want: flagRefused, Says: "write true or false", Right: "--feature-gates=MemoryQoS=1"},
		{
			Wrong: "--eviction-hard=memory.available=1Gi",
			Want:  flagRefused,
			Says:  "as key<value",
			Right: "--eviction-hard=memory.available<1Gi",
		},
		{
			Wrong: "--eviction-soft=memory.available=0%",
			Want:  flagRefused,
			Says:  "as key<value",
			Right: "--eviction-soft=memory.available<0%",
		},
		{Wrong: "--manifest-url-header=a=b", Want: flagRefused, Says: "as key:value", Right: "--manifest-url-header=a:b"},
		{Wrong: "--max-pods=auto", Says: "must be an integer", Right: "--max-pods=58"},
	})
}

func readFlags(line string) kubelet.CommandLine {
	var r finding.Report
	return kubelet.ReadFlags(&r, kubelet.ParseFlags(&r, kubelet.Systemd.Split(&r, finding.Place{}, line)))
}

func flatten(settings kubelet.Set) map[string]string {
	flat := map[string]string{}
	for _, setting := range settings {
		flat[setting.String()] = strings.Join(setting.Value.Strings(), ",")
	}
	return flat
}

func TestRepeatedFlags(t *testing.T) {
	line := readFlags("--max-pods=1 --max-pods=2 --cluster-dns=a --cluster-dns=b --kube-reserved=cpu=1,pid=2 --kube-reserved=cpu=3" +
		" --manifest-url-header=h:a --manifest-url-header=h:b --node-labels=a=1 --node-labels=b" +
		" --register-with-taints=a:NoSchedule --register-with-taints= --node-ip=10.0.0.1")

	expect.Equal(t, "the settings", map[string]string{
		"maxPods":              "2",
		"clusterDNS":           "a,b",
		"kubeReserved.cpu":     "3",
		"kubeReserved.pid":     "2",
		"staticPodURLHeader.h": "a,b",
	}, flatten(line.Settings))
	expect.Equal(t, "the labels", `--node-labels="a=1,b="`, kubelet.LabelsArgument(line.Labels))

	if len(line.Taints) != 2 || len(line.Other) != 1 {
		t.Fatalf("the taints are %v, and the other flags %v", line.Taints, line.Other)
	}
	expect.Equal(t, "the first taints", `--register-with-taints="a:NoSchedule"`, kubelet.TaintsArgument(line.Taints[0]))
	expect.Equal(t, "the last taints", `--register-with-taints=""`, kubelet.TaintsArgument(line.Taints[1]))
}
