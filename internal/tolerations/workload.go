package tolerations

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const daemonSet = "DaemonSet"

// podPaths lead from each kind of workload to its pod's spec.
var podPaths = map[string]string{
	daemonSet: "spec.template.spec", "Deployment": "spec.template.spec", "StatefulSet": "spec.template.spec",
	"ReplicaSet": "spec.template.spec", "ReplicationController": "spec.template.spec", "Job": "spec.template.spec",
	"CronJob": "spec.jobTemplate.spec.template.spec", "Pod": "spec",
}

// Workload is something that runs pods.
type Workload struct {
	kind, name string
	file       *manifest.File
	root, pod  *tree.Node
}

func (w Workload) String() string { return w.kind + " " + w.name }

// Read finds the workloads in manifests, and skips all other kinds.
func Read(paths []string, stdin io.Reader) ([]Workload, userdata.Findings) {
	var workloads []Workload
	var reported userdata.Findings
	for _, file := range manifest.Read(files.System{Stdin: stdin}, paths, manifest.Options{
		Marks: []manifest.Mark{{Text: "containers"}, {Text: daemonSet}},
	}) {
		var r diag.Report
		if file.Template != "" {
			r.Warnf(file.Whole(), diag.FileSkipped, "this is a template, so its workloads are not checked").
				Hint("expand it, and pipe the result into --check -")
		}
		reported = append(reported, file.Findings...)
		for _, root := range file.Documents {
			kind, metadata := root.Get("kind").String(), root.Get("metadata")
			if pod := root.Get(strings.Split(podPaths[kind], ".")...); pod != nil {
				name := strings.TrimPrefix(metadata.Get("namespace").String()+"/"+metadata.Get("name").String(), "/")
				workloads = append(workloads, Workload{kind, name, file, root, pod})
			} else if root.Get("spec", "template", "spec", "containers") != nil {
				r.Warnf(file.At(cmp.Or(root.Get("kind"), root)), diag.KindSkipped,
					"this has a pod template, but udgen does not know the kind %q, and does not check it", kind).
					Hint("check its spelling, or its tolerations by hand")
			}
		}
		reported = append(reported, file.Report(&r)...)
	}
	return workloads, reported
}

func (w Workload) tolerations() []Toleration {
	var all []Toleration
	if w.kind == daemonSet {
		all = automatic(w.pod.Get("hostNetwork").String() == "true")
	}
	for _, item := range w.pod.Get("tolerations").Items() {
		field := func(name string) string { return item.Get(name).String() }
		all = append(all, Toleration{field("key"), field("operator"), field("value"), field("effect"), field("tolerationSeconds")})
	}
	return all
}

// terms are the alternatives of the pod's required node affinity, each with its nodeSelector.
func (w Workload) terms() [][]nodegroup.Requirement {
	var selector []nodegroup.Requirement
	for _, entry := range w.pod.Get("nodeSelector").Entries() {
		selector = append(selector, nodegroup.Requirement{Key: entry.Key, Operator: "In", Values: []string{entry.String()}})
	}
	var terms [][]nodegroup.Requirement
	for _, item := range w.pod.Get("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution",
		"nodeSelectorTerms").Items() {
		term := slices.Clone(selector)
		for _, e := range item.Get("matchExpressions").Items() {
			term = append(term, nodegroup.Requirement{
				Key: e.Get("key").String(), Operator: e.Get("operator").String(), Values: e.Get("values").Strings(),
			})
		}
		terms = append(terms, term)
	}
	if terms == nil {
		return append(terms, selector)
	}
	return terms
}

// needs is all that decides how a workload fares on some nodes. Many workloads have the same.
type needs struct {
	isDaemonSet bool
	terms       [][]nodegroup.Requirement
	tolerations []Toleration
	// agents are those whose DaemonSet the workload is.
	agents []karpenter.Agent
}

func (w Workload) needs() needs {
	return needs{
		isDaemonSet: w.kind == daemonSet, terms: w.terms(), tolerations: w.tolerations(),
		agents: lo.Filter(karpenter.Agents, func(agent karpenter.Agent, _ int) bool { return w.is(agent) }),
	}
}

// is reports whether the workload is the agent's DaemonSet, under any release name.
func (w Workload) is(agent karpenter.Agent) bool {
	labels := cmp.Or(w.root.Get("spec", "template", "metadata", "labels"), w.root.Get("metadata", "labels"))
	names := []string{w.root.Get("metadata", "name").String(), labels.Get("k8s-app").String(), labels.Get("app").String()}
	return w.kind == daemonSet && slices.ContainsFunc(names, func(name string) bool {
		name = strings.TrimSuffix(strings.TrimSuffix(name, "-agent"), "-windows")
		return name == agent.DaemonSet || strings.HasSuffix(name, "-"+agent.DaemonSet) || name+"-node" == agent.DaemonSet
	})
}
