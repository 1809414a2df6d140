package cli_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/cli"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/userdata"
)

// findingsOf runs a command whose result is its findings.
func findingsOf(t *testing.T, commandLine string) userdata.Findings {
	var stdout, stderr strings.Builder
	cli.Run(t.Context(), strings.Fields(commandLine+" -o json"), strings.NewReader(""), &stdout, &stderr)

	var result struct{ Findings userdata.Findings }
	if err := json.Unmarshal([]byte(stdout.String()), &result); err != nil {
		t.Fatalf("udgen %s: %v\n%s", commandLine, err, &stderr)
	}
	return result.Findings
}

func inFolderWith(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRulesForTheValuesOfFlags(t *testing.T) {
	inFolderWith(t, map[string]string{"a.sh": "#!/bin/bash\n"})
	check := func(flags string) userdata.Findings { return findingsOf(t, "validate --family AL2023 "+flags) }

	expect.Rules(t, check, []expect.Rule[string]{
		{Name: "missing file", Wrong: "--user-data b.sh", Want: "error file-unreadable", Says: "b.sh", Right: "--user-data a.sh"},
		{Name: "no value", Wrong: "--label a", Want: "error label-invalid", Says: "key= for an empty value", Right: "--label a="},
		{Name: "two values", Wrong: "--label a=1 --label a=2", Want: "error label-invalid", Says: "both", Right: "--label a=1,a=1"},
		{Name: "kubelet field", Wrong: "--kubelet maxPods", Want: "error kubelet-invalid", Says: "no value", Right: "--kubelet maxPods=5"},
		{Name: "no registry", Wrong: "--registry-mirror https://a.example", Want: "error value-invalid", Says: "names no registry",
			Right: "--registry-mirror docker.io=https://a.example"},
	})
}

func TestTolerationsNeedAWorkload(t *testing.T) {
	inFolderWith(t, map[string]string{
		"service.yaml": "{apiVersion: v1, kind: Service}",
		"broken.yaml":  "kind: [",
		"agent.yaml":   "{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {template: {spec: {}}}}",
	})
	check := func(file string) userdata.Findings { return findingsOf(t, "tolerations --family AL2023 --check "+file) }

	expect.Rules(t, check, []expect.Rule[string]{
		{Name: "none", Wrong: "service.yaml", Want: "error no-workload", Right: "agent.yaml"},
		{Name: "none for a reason that is given", Wrong: "broken.yaml", Want: "error syntax:1", Right: "agent.yaml"},
	})
}
