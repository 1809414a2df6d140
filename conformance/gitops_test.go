package conformance

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/udgen/udgen/internal/testing/manual"
)

func TestTheManualOfChartsAndOverlays(t *testing.T) { manual.Run(t, "docs/gitops.md") }

// repository writes a work tree that has the class and the pool with every field.
func repository(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	write(t, filepath.Join(folder, ".git/HEAD"), "")

	nodes := manual.Read(t, "conformance/testdata/every-karpenter-field.yaml")
	for name, content := range files {
		write(t, filepath.Join(folder, name), strings.ReplaceAll(content, "NODES", nodes))
	}
	return folder
}

const (
	chartMetadata = "apiVersion: v2\nname: nodes\nversion: 0.1.0\n"
	aLeastClass   = `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: web}
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@latest}]
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{id: sg-1}]
`
)

// udgen gives each tool a copy that it has written itself. That must yield what the tool yields from the files as they are.
func TestTheCopyYieldsWhatTheOriginalDoes(t *testing.T) {
	for name, c := range map[string]struct {
		files   map[string]string
		command []string
	}{
		"helm": {
			command: []string{"helm", "template", "nodes", "c", "-f", "prod.yaml"},
			files: map[string]string{
				".udgen.yaml":          "inputs: [{name: prod, helm: c, values: [prod.yaml]}]",
				"c/Chart.yaml":         chartMetadata,
				"c/.helmignore":        "templates/old.yaml\n",
				"c/values.yaml":        "tags: {gone: a, kept: b}\n",
				"c/files/setup.sh":     "#!/bin/bash\necho {{ .Release.Name }}\n",
				"c/templates/all.yaml": "NODES",
				"c/templates/old.yaml": strings.Replace(aLeastClass, "web", "old", 1),
				"prod.yaml": "base: &base {float: 1.20, big: 10000000, word: yes, octal: 010, day: 2026-01-02}\n" +
					"tags: {<<: *base, gone: null}\n",
				"c/templates/more.yaml": aLeastClass + "  tags:\n  {{- range $k, $v := .Values.tags }}\n" +
					"    {{ $k }}: {{ $v | quote }}\n  {{- end }}\n" +
					"  userData: |\n    {{- tpl (.Files.Get \"files/setup.sh\") . | nindent 4 }}\n",
			},
		},
		"kustomize": {
			command: []string{"kustomize", "build", "prod"},
			files: map[string]string{
				"base/kustomization.yml": "resources: [all.yaml, web.yaml]\nconfigurations: [names.yaml]\n",
				"base/all.yaml":          "NODES",
				"base/web.yaml":          aLeastClass + "  userData: \"#!/bin/bash\\necho a \\n\\techo b\"\n",
				"base/names.yaml": "nameReference:\n  - kind: EC2NodeClass\n" +
					"    fieldSpecs: [{kind: NodePool, path: spec/template/spec/nodeClassRef/name}]\n",
				"tags/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n" +
					"patchesStrategicMerge:\n  - |\n    apiVersion: karpenter.k8s.aws/v1\n" +
					"    kind: EC2NodeClass\n    metadata: {name: web}\n    spec: {tags: {team: a}}\n",
				"prod/kustomization.yaml": "bases: [../base]\ncomponents: [../tags]\nnamePrefix: prod-\n" +
					"configMapGenerator: [{name: c, files: [role.txt]}]\nreplacements: [{path: role.yaml}]\n" +
					"patchesJson6902: [{target: {kind: EC2NodeClass, name: web}, path: pods.json}]\n",
				"prod/role.txt":  "other",
				"prod/pods.json": `[{"op": "add", "path": "/spec/kubelet", "value": {"maxPods": 58}}]`,
				"prod/role.yaml": "source: {kind: ConfigMap, fieldPath: 'data.[role.txt]'}\n" +
					"targets: [{select: {name: web, kind: EC2NodeClass}, fieldPaths: [spec.role]}]\n",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			folder := repository(t, c.files)
			byHand := write(t, filepath.Join(t.TempDir(), "built.yaml"), command(t, c.command...).in(folder).exits(t, 0))

			says(t, command(t, "udgen", "diff", byHand, folder).exits(t, 0), "No difference")
		})
	}
}

func TestKubectlStandsInForKustomize(t *testing.T) {
	programs := t.TempDir()
	check(t, os.Symlink(must(exec.LookPath("kubectl"))(t), filepath.Join(programs, "kubectl")))

	validate := command(t, "udgen", "validate", "testdata/repository/overlay")
	validate.Env = append(os.Environ(), "PATH="+programs)
	says(t, validate.exits(t, 1), "overlay/kustomization.yaml:9:", "kubelet-invalid")
}

func TestDiffOfCharts(t *testing.T) {
	chart := func(pods, switchedOff string) string {
		return repository(t, map[string]string{
			"c/Chart.yaml":  chartMetadata,
			"c/values.yaml": "pods: " + pods + "\n",
			"c/templates/a.yaml": aLeastClass + "  kubelet:\n    maxPods: {{ .Values.pods }}\n" +
				"{{- if .Values.isOn }}\n" + switchedOff + "\n{{- end }}\n",
		})
	}
	before := chart("58", "")

	says(t, command(t, "udgen", "diff", before, chart("58", "")).exits(t, 0), "No difference")
	says(t, command(t, "udgen", "diff", before, chart("110", "")).exits(t, 1), "maxPods: 58 -> 110")
	says(t, command(t, "udgen", "diff", before, chart("58", "    podsPerCore: 2")).exits(t, 1), "cannot tell")
}

// Each of these makes the tool itself reach the server or the file. The test shows that first, so that it cannot pass in vain.
func TestNothingLeadsOutOfTheRepository(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()

	const secret = "not-for-a-pull-request"
	outside := write(t, filepath.Join(t.TempDir(), "outside.yaml"), aLeastClass+"  tags: {a: "+secret+"}\n")

	overlay := func(more string) map[string]string {
		return map[string]string{"web.yaml": aLeastClass, "kustomization.yaml": "namePrefix: a-\nresources:\n  - web.yaml\n" + more}
	}
	chart := func(name, content string) map[string]string {
		return map[string]string{
			"Chart.yaml":       chartMetadata,
			"templates/a.yaml": aLeastClass + "  context: {{ .Files.Get \"link.yaml\" | quote }}\n",
			name:               content,
		}
	}
	kustomize := []string{"kustomize", "build", "--load-restrictor=LoadRestrictionsNone", "."}
	helm := []string{"helm", "template", "."}

	for name, c := range map[string]struct {
		files   map[string]string
		command []string
	}{
		"a remote resource":    {overlay("  - " + server.URL + "/a.yaml\n"), kustomize},
		"a remote patch":       {overlay("patches: [{Path: '" + server.URL + "/a.yaml'}]"), kustomize},
		"a remote replacement": {overlay("replacements: [{path: '" + server.URL + "/a.yaml'}]"), kustomize},
		"a remote schema":      {overlay("openapi: {path: '" + server.URL + "/a.json'}"), kustomize},
		"a generator's file":   {overlay("configMapGenerator: [{name: a, files: ['a=" + server.URL + "/a']}]"), kustomize},
		"a transformer's patch": {overlay("transformers:\n  - |\n    apiVersion: builtin\n" +
			"    kind: PatchTransformer\n    metadata: {name: a}\n    path: " + server.URL + "/a\n"), kustomize},
		"a patch outside":       {overlay("patches: [{path: '" + outside + "'}]"), kustomize},
		"a linked patch":        {overlay("patches: [{path: link.yaml}]"), kustomize},
		"a chart's linked file": {chart("values.yaml", ""), helm},
		"a chart's schema":      {chart("values.schema.json", `{"$ref": "`+server.URL+`/a.json"}`), helm},
	} {
		t.Run(name, func(t *testing.T) {
			folder := repository(t, c.files)
			check(t, os.Symlink(outside, filepath.Join(folder, "link.yaml")))

			leadsOut := func(args ...string) bool {
				requests.Store(0)
				p := command(t, args...).in(folder)
				_ = p.Run() // it may well fail
				return requests.Load() > 0 || strings.Contains(p.stdout.String()+p.stderr.String(), secret)
			}
			equal(t, "the tool by itself", true, leadsOut(c.command...))
			equal(t, "udgen", false, leadsOut("udgen", "groups", "-o", "json", "."))
		})
	}
}
