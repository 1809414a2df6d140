package finding

// convertRules are about the commands convert and tolerations.
var convertRules = []Rule{
	{
		Code:  ConvertKept,
		Title: "convert carried a piece over unchanged",
		Why: "`udgen convert` lists the scripts and settings that it has kept as they were. It is a warning if a piece may not " +
			"suit the new family, as when the new family's disks have other device names.",
		Remedy: "Nothing for a note, but check that a kept script works on the new operating system. For a warning, follow the " +
			"hint.",
		IsInformation: true,
		SeeAlso:       "commands.md#convert",
		Wrong: Example{
			Command: "udgen convert user-data.sh --to AL2023",
			Other: File{Name: "user-data.sh", Content: `#!/bin/bash
sysctl -w vm.max_map_count=262144
/etc/eks/bootstrap.sh prod`},
		},
		Right: Example{
			Command: "udgen convert user-data.sh --to AL2023",
			Other: File{Name: "user-data.sh", Content: `#!/bin/bash
/etc/eks/bootstrap.sh prod`},
		},
	},
	{
		Code:  ConvertMoved,
		Title: "convert turned a piece into a setting",
		Why: "`udgen convert` says where each piece has gone. The arguments of the bootstrap become settings, and the commands " +
			"after it become `postBootstrap`. It is a warning if an AMI that was pinned to a release becomes `latest`.",
		Remedy:        "Nothing for a note. Pin a release of the new family before you use it in production.",
		IsInformation: true,
		SeeAlso:       "commands.md#convert",
		Wrong: Example{
			Command: "udgen convert user-data.sh --to AL2023",
			Other: File{Name: "user-data.sh", Content: `#!/bin/bash
/etc/eks/bootstrap.sh prod --kubelet-extra-args --node-labels=team=ml`},
		},
		Right: Example{
			Command: "udgen convert nodes.yaml --to AL2023",
			YAML: al2Group + `
labels: {team: ml}`,
		},
	},
	{
		Code:  ConvertNotPortable,
		Title: "convert cannot carry a piece over",
		Why: "The new family has no equivalent, or the piece depends on something that the conversion splits apart, such as a " +
			"variable that is set before the bootstrap call and used after it. Nodes would come up without it.\n\n" +
			"The piece stays in the output as a comment, and `--write` changes no file. A field that a NodeGroup does not " +
			"have gets a warning.",
		Remedy:  "Rewrite the piece for the new family by hand, or drop it.",
		SeeAlso: "commands.md#convert",
		Wrong: Example{
			Command: "udgen convert user-data.sh --to AL2023",
			Other: File{Name: "user-data.sh", Content: `#!/bin/bash
LOG=/var/log/setup.log
/etc/eks/bootstrap.sh prod
echo joined >> "$LOG"`},
		},
		Right: Example{
			Command: "udgen convert user-data.sh --to AL2023",
			Other: File{Name: "user-data.sh", Content: `#!/bin/bash
/etc/eks/bootstrap.sh prod
echo joined >> /var/log/setup.log`},
		},
	},
	{
		Code:  ConvertGateLost,
		Title: "A failing script would let the converted node join",
		Why: "Earlier releases reported a script whose failure kept the bootstrap from running, since it would not do so after " +
			"the conversion. `udgen convert` marks such a script `required` instead.",
		Remedy:   "Nothing. You can remove the code from `--ignore`.",
		TextOnly: Retired,
		SeeAlso:  "settings.md#required",
	},
	{
		Code:  TolerationMissing,
		Title: "A workload does not tolerate a taint of the nodes",
		Why: "With `NoSchedule`, the workload's pods are not scheduled on these nodes. With `NoExecute`, running pods are " +
			"evicted too. For a DaemonSet that is easy to miss: the nodes simply have no log shipper or monitoring agent.",
		Remedy: "Add the toleration that the hint shows, and roll that out before the taint. `udgen tolerations` prints the " +
			"tolerations for a group.",
		SeeAlso: "commands.md#tolerations",
		Wrong: Example{
			Command: "udgen tolerations nodes.yaml --check agent.yaml",
			YAML: al2023Group + `
taints: ["dedicated=ml:NoSchedule"]`,
			Other: File{Name: "agent.yaml", Content: `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: fluent-bit, namespace: logging}
spec:
  selector: {matchLabels: {app: fluent-bit}}
  template:
    metadata: {labels: {app: fluent-bit}}
    spec:
      containers: [{name: agent, image: fluent/fluent-bit}]`},
		},
		Right: Example{
			Command: "udgen tolerations nodes.yaml --check agent.yaml",
			YAML: al2023Group + `
taints: ["dedicated=ml:NoSchedule"]`,
			Other: File{Name: "agent.yaml", Content: `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: fluent-bit, namespace: logging}
spec:
  selector: {matchLabels: {app: fluent-bit}}
  template:
    metadata: {labels: {app: fluent-bit}}
    spec:
      containers: [{name: agent, image: fluent/fluent-bit}]
      tolerations: [{key: dedicated, value: ml, effect: NoSchedule}]`},
		},
	},
	{
		Code:  TolerationDeadlock,
		Title: "The agent that removes a startup taint cannot run on the node",
		Why: "The agent does not tolerate one of the node's taints, so it never starts and never removes its startup taint. " +
			"The node joins, but no ordinary pod can ever start on it.",
		Remedy:  "Have the agent's DaemonSet tolerate every taint of the node. `operator: Exists` with no key tolerates them all.",
		SeeAlso: "commands.md#tolerations",
		Wrong: Example{
			Command: "udgen tolerations nodes.yaml --check agent.yaml",
			YAML: al2023Group + `
taints: ["dedicated=ml:NoSchedule"]
startupTaints: ["node.cilium.io/agent-not-ready=true:NoExecute"]`,
			Other: File{Name: "agent.yaml", Content: `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: cilium, namespace: kube-system}
spec:
  selector: {matchLabels: {k8s-app: cilium}}
  template:
    metadata: {labels: {k8s-app: cilium}}
    spec:
      containers: [{name: cilium-agent, image: quay.io/cilium/cilium}]
      tolerations: [{key: node.cilium.io/agent-not-ready, operator: Exists}]`},
		},
		Right: Example{
			Command: "udgen tolerations nodes.yaml --check agent.yaml",
			YAML: al2023Group + `
taints: ["dedicated=ml:NoSchedule"]
startupTaints: ["node.cilium.io/agent-not-ready=true:NoExecute"]`,
			Other: File{Name: "agent.yaml", Content: `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: cilium, namespace: kube-system}
spec:
  selector: {matchLabels: {k8s-app: cilium}}
  template:
    metadata: {labels: {k8s-app: cilium}}
    spec:
      containers: [{name: cilium-agent, image: quay.io/cilium/cilium}]
      tolerations: [{operator: Exists}]`},
		},
	},
	{
		Code:  NoWorkload,
		Title: "tolerations --check found no workload",
		Why: "The files given to `--check` have no DaemonSet, Deployment or other workload. That is an error, so that a CI job " +
			"with a wrong path does not pass.",
		Remedy:  "Pass manifests that have workloads, or pipe in `kubectl get ds -A -o yaml` with `--check -`.",
		SeeAlso: "commands.md#tolerations",
		Wrong: Example{
			Command: "udgen tolerations nodes.yaml --check agent.yaml",
			YAML: al2023Group + `
taints: ["dedicated=ml:NoSchedule"]`,
			Other: File{Name: "agent.yaml", Content: `apiVersion: v1
kind: Namespace
metadata: {name: logging}`},
		},
		Right: Example{
			Command: "udgen tolerations nodes.yaml --check agent.yaml",
			YAML: al2023Group + `
taints: ["dedicated=ml:NoSchedule"]`,
			Other: File{Name: "agent.yaml", Content: `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: fluent-bit, namespace: logging}
spec:
  selector: {matchLabels: {app: fluent-bit}}
  template:
    metadata: {labels: {app: fluent-bit}}
    spec:
      containers: [{name: agent, image: fluent/fluent-bit}]
      tolerations: [{operator: Exists}]`},
		},
	},
}
