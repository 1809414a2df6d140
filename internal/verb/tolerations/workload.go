package tolerations

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/wellknown"
	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const daemonSet = "DaemonSet"

// podPaths lead from each kind of workload to its pod's spec.
var podPaths = map[string][]string{
	daemonSet:               templatePath,
	"Deployment":            templatePath,
	"StatefulSet":           templatePath,
	"ReplicaSet":            templatePath,
	"ReplicationController": templatePath,
	"Job":                   templatePath,
	"CronJob":               {"spec", "jobTemplate", "spec", "template", "spec"},
	"Pod":                   {"spec"},
}

var templatePath = []string{"spec", "template", "spec"}

// Workload is something that runs pods.
type Workload struct {
	kind, name string
	file       *manifest.File
	root, pod  *tree.Node
}

func (w Workload) String() string { return w.kind + " " + w.name }

// Read finds the workloads in manifests, and skips all other kinds.
func Read(paths []string, stdin io.Reader) ([]Workload, userdata.Findings) {
	options := manifest.Options{Marks: []manifest.Mark{{Text: "containers"}, {Text: daemonSet}}}

	var workloads []Workload
	var reported userdata.Findings
	for _, file := range manifest.Read(files.System{Stdin: stdin}, paths, options) {
		var r finding.Report
		workloads = append(workloads, workloadsIn(&r, file)...)
		reported = append(reported, file.Findings...)
		reported = append(reported, present.Findings(&r)...)
	}
	return workloads, reported
}

func workloadsIn(r *finding.Report, file *manifest.File) []Workload {
	if file.Template != "" {
		r.Warnf(file.Whole(), finding.FileSkipped, "this is a template, so its workloads are not checked").
			Hint("expand it, and pipe the result into --check -")
	}

	var workloads []Workload
	for _, root := range file.Documents {
		kind := root.Get("kind").String()
		path, isWorkload := podPaths[kind]

		switch {
		case isWorkload && root.Get(path...) != nil:
			workloads = append(workloads, Workload{kind: kind, name: nameOf(root), file: file, root: root, pod: root.Get(path...)})
		case root.Get(templatePath...).Get("containers") != nil:
			r.Warnf(file.At(cmp.Or(root.Get("kind"), root)), finding.KindSkipped,
				"this has a pod template, but udgen does not know the kind %q, and does not check it", kind).
				Hint("check its spelling, or its tolerations by hand")
		}
	}
	return workloads
}

// nameOf is NAMESPACE/NAME, or the name alone.
func nameOf(root *tree.Node) string {
	name := root.Get("metadata", "name").String()
	if namespace := root.Get("metadata", "namespace").String(); namespace != "" {
		return namespace + "/" + name
	}
	return name
}

func (w Workload) tolerations() []Toleration {
	var all []Toleration
	if w.kind == daemonSet {
		all = automatic(w.pod.Get("hostNetwork").String() == "true")
	}

	for _, item := range w.pod.Get("tolerations").Items() {
		all = append(all, Toleration{
			Key:      item.Get("key").String(),
			Operator: item.Get("operator").String(),
			Value:    item.Get("value").String(),
			Effect:   item.Get("effect").String(),
			Seconds:  item.Get("tolerationSeconds").String(),
		})
	}
	return all
}

// terms are the alternatives of the pod's required node affinity, each with its nodeSelector.
func (w Workload) terms() [][]nodegroup.Requirement {
	var selector []nodegroup.Requirement
	for _, entry := range w.pod.Get("nodeSelector").Entries() {
		selector = append(selector, nodegroup.Requirement{Key: entry.Key, Operator: in, Values: []string{entry.String()}})
	}

	alternatives := w.pod.Get("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms").Items()
	if len(alternatives) == 0 {
		return [][]nodegroup.Requirement{selector}
	}

	var terms [][]nodegroup.Requirement
	for _, item := range alternatives {
		term := slices.Clone(selector)
		for _, e := range item.Get("matchExpressions").Items() {
			term = append(term, nodegroup.Requirement{
				Key: e.Get("key").String(), Operator: e.Get("operator").String(), Values: e.Get("values").Strings(),
			})
		}
		terms = append(terms, term)
	}
	return terms
}

// needs is all that decides how a workload fares on some nodes. Many workloads have the same.
type needs struct {
	isDaemonSet bool
	terms       [][]nodegroup.Requirement
	tolerations []Toleration
	// agents are those whose DaemonSet the workload is.
	agents []wellknown.Agent
}

func (w Workload) needs() needs {
	return needs{
		isDaemonSet: w.kind == daemonSet,
		terms:       w.terms(),
		tolerations: w.tolerations(),
		agents:      lo.Filter(wellknown.Agents, func(agent wellknown.Agent, _ int) bool { return w.is(agent) }),
	}
}

// is reports whether the workload is the agent's DaemonSet, under any release name.
func (w Workload) is(agent wellknown.Agent) bool {
	if w.kind != daemonSet {
		return false
	}

	labels := cmp.Or(w.root.Get("spec", "template", "metadata", "labels"), w.root.Get("metadata", "labels"))
	names := []string{w.root.Get("metadata", "name").String(), labels.Get("k8s-app").String(), labels.Get("app").String()}
	return slices.ContainsFunc(names, func(name string) bool { return isNameOf(agent, name) })
}

func isNameOf(agent wellknown.Agent, name string) bool {
	name = strings.TrimSuffix(name, "-agent")
	name = strings.TrimSuffix(name, "-windows")

	hasReleaseName := strings.HasSuffix(name, "-"+agent.DaemonSet)
	return hasReleaseName || name == agent.DaemonSet || name+"-node" == agent.DaemonSet
}
