package finding

// inputRules are about the files that udgen reads.
var inputRules = []Rule{
	{
		Code:  Syntax,
		Title: "A file is not valid YAML, JSON or TOML",
		Why: "udgen cannot parse the file, or a document inside its user data. The node cannot either: nodeadm stops at a " +
			"NodeConfig that does not parse, Bottlerocket does not boot with invalid TOML, and cloud-init skips a broken " +
			"cloud-config.\n\n" +
			"A duplicate key has this code too, because one of its two values is lost.",
		Remedy: "Correct the line that is named, or the one above it. Indent with spaces, quote a value that contains a colon and " +
			"a space, and write each key once.",
		Wrong: Example{YAML: al2023Group + `
labels:
  team: ml
   tier: batch`},
		Right: Example{YAML: al2023Group + `
labels:
  team: ml
  tier: batch`},
	},
	{
		Code:  Encoding,
		Title: "The bytes are not text that the node can read",
		Why: "cloud-init corrupts characters outside ASCII in a MIME part that is not base64, and the script then runs changed " +
			"or not at all. A byte order mark hides the first line from it, and it does not undo a second layer of base64. " +
			"Corrupt gzip cannot be read by anything.",
		Remedy: "Save the file as UTF-8 with no byte order mark, and encode it once. Give a part with other characters " +
			"`Content-Transfer-Encoding: base64`, as `udgen render` does, or keep to ASCII.",
		Wrong: Example{
			Command: "udgen inspect user-data.txt",
			Other: File{Name: "user-data.txt", Content: mimeStart + `
Content-Type: text/x-shellscript

#!/bin/bash
echo "Zürich" > /etc/site
/etc/eks/bootstrap.sh prod
--B--`},
		},
		Right: Example{
			Command: "udgen inspect user-data.txt",
			Other: File{Name: "user-data.txt", Content: mimeStart + `
Content-Type: text/x-shellscript

#!/bin/bash
echo "Zurich" > /etc/site
/etc/eks/bootstrap.sh prod
--B--`},
		},
	},
	{
		Code:  Limit,
		Title: "The input is over one of udgen's limits",
		Why: "udgen limits the size of a file, the depth of nesting and the number of MIME parts, so that a wrong or hostile " +
			"file cannot use up time and memory. The limits are far above what EC2 accepts as user data. What is over a limit " +
			"is not checked.\n\n" +
			"As a note, it says that only the first findings are shown.",
		Remedy: "Check that you named the right file. Split a large input, and download large files at boot instead of embedding " +
			"them.",
		SeeAlso: "input.md#limits",
		Wrong: Example{
			Command: "udgen validate --family AL2023 --user-data setup.sh",
			Other: File{Name: "setup.sh", Content: `#!/bin/bash
base64 -d > /usr/local/bin/agent <<'END'
(1100 KB of base64)
END`},
		},
		Right: Example{
			Command: "udgen validate --family AL2023 --user-data setup.sh",
			Other: File{Name: "setup.sh", Content: `#!/bin/bash
aws s3 cp s3://example-bucket/agent /usr/local/bin/agent`},
		},
	},
	{
		Code:  FileUnreadable,
		Title: "A file is missing, empty or cannot be read",
		Why: "udgen cannot read a file that the command line or a NodeGroup names, so it cannot write or check the user data. " +
			"An empty input usually means that the command before it in a pipe has failed.",
		Remedy: "Correct the path or the permissions. A `file` in a NodeGroup is relative to the NodeGroup's own file.",
		Wrong: Example{
			YAML: al2023Group + `
userData:
  - file: scripts/setup.sh`,
			Other: File{Name: "setup.sh", Content: `#!/bin/bash
dnf install -y jq`},
		},
		Right: Example{
			YAML: al2023Group + `
userData:
  - file: setup.sh`,
			Other: File{Name: "setup.sh", Content: `#!/bin/bash
dnf install -y jq`},
		},
	},
	{
		Code:  BuildFailed,
		Title: "helm or kustomize fails on a chart or an overlay that has node groups",
		Why: "The tool fails with all the files and values that the real deployment has, so that would fail too, and no " +
			"change would reach the nodes. The message is the tool's own.",
		Remedy:  "Correct the template, the values or the kustomization.",
		SeeAlso: "gitops.md#helm",
		Wrong: Example{
			Command: "udgen validate .",
			YAML:    al2023Class,
			Other:   File{Name: "kustomization.yaml", Content: "resources: [nodes.yaml, pools.yaml]"},
		},
		Right: Example{
			Command: "udgen validate .",
			YAML:    al2023Class,
			Other:   File{Name: "kustomization.yaml", Content: "resources: [nodes.yaml]"},
		},
	},
	{
		Code:  ManifestUnlisted,
		Title: "The kustomization beside a NodePool or an EC2NodeClass does not list it",
		Why: "kustomize does not apply the file. If it was listed before, Flux or Argo CD may prune the pool, which deletes its " +
			"nodes. udgen checks the file as it stands, in case something else applies it.",
		Remedy:  "Add it to `resources`, or remove the file.",
		SeeAlso: "gitops.md#kustomize-and-flux",
		Wrong: Example{
			Command: "udgen validate .",
			YAML:    al2023Class,
			Other:   File{Name: "kustomization.yaml", Content: "resources: []"},
		},
		Right: Example{
			Command: "udgen validate .",
			YAML:    al2023Class,
			Other:   File{Name: "kustomization.yaml", Content: "resources: [nodes.yaml]"},
		},
	},
	{
		Code:  FileSkipped,
		Title: "A file defines or changes node groups, and was not checked",
		Why: "udgen cannot read it as it is, or lacks something that it needs: a chart's values or dependency, a remote base " +
			"or module, `helm` or `kustomize` on PATH, or an encrypted `.tfvars` file. The same goes for Terragrunt's inputs, " +
			"and for a program that makes NodePools.\n\n" +
			"`tolerations --check` reports a workload template in the same way, and `golden` a golden file whose group may be " +
			"in a skipped file.",
		Remedy: "Follow the hint. If it is a command that pipes the result into udgen, run that too, and leave the file out " +
			"with `--exclude`.",
		SeeAlso: "gitops.md#what-udgen-does-not-read",
		Wrong: Example{
			Command: "udgen validate .",
			YAML:    al2023Group,
			Other: File{Name: "class.yaml", Content: `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: {{ .Values.name }}
spec:
  {{- toYaml .Values.spec | nindent 2 }}`},
		},
		Right: Example{
			Command: "udgen validate . --exclude class.yaml",
			YAML:    al2023Group,
			Other: File{Name: "class.yaml", Content: `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: {{ .Values.name }}
spec:
  {{- toYaml .Values.spec | nindent 2 }}`},
		},
	},
	{
		Code:  FileOutsideRoot,
		Title: "A NodeGroup names a file outside the allowed folders",
		Why: "A `file` must be below the NodeGroup's own folder or below the working directory. Otherwise a pull request could " +
			"copy any file of the CI machine, such as its credentials, into user data.",
		Remedy: "Move the file into the repository, or allow its folder with `--files-root`.",
		Wrong: Example{
			YAML: al2023Group + `
userData:
  - file: ../setup.sh`,
			Other: File{Name: "../setup.sh", Content: `#!/bin/bash
dnf install -y jq`},
		},
		Right: Example{
			YAML: al2023Group + `
userData:
  - file: setup.sh`,
			Other: File{Name: "setup.sh", Content: `#!/bin/bash
dnf install -y jq`},
		},
	},
	{
		Code:  FieldUnknown,
		Title: "A manifest has a field that its kind does not have",
		Why: "The field has no effect, so the node does not get what it was meant to set. It is usually misspelt, or indented " +
			"to the wrong level.\n\n" +
			"In a NodeGroup this is an error. In Karpenter's and eksctl's kinds it is a warning, because a newer release may " +
			"have the field. It is an error if the kind has it in another place, if udgen has the CRDs of your Karpenter version, " +
			"or, for eksctl, if it is a near miss of a field.",
		Remedy: "Use the name that the hint offers, or move the field to the right level.",
		Wrong: Example{YAML: al2023Group + `
taint: ["dedicated=ml:NoSchedule"]`},
		Right: Example{YAML: al2023Group + `
taints: ["dedicated=ml:NoSchedule"]`},
	},
	{
		Code:  FieldMissing,
		Title: "A required field is missing",
		Why: "A manifest has no name, a NodePool has no `nodeClassRef`, a proxy has no `https` URL, or a registry has no " +
			"mirror. udgen cannot tell what the node should get.",
		Remedy: "Add the field that the message names.",
		Wrong: Example{YAML: al2023Group + `
proxy:
  http: http://proxy.example:3128`},
		Right: Example{YAML: al2023Group + `
proxy:
  https: http://proxy.example:3128`},
	},
	{
		Code:  ValueInvalid,
		Title: "A value has the wrong type or form",
		Why: "The value is a list where a map is needed, is not one of the allowed choices, or is not a valid URL, host or " +
			"path. udgen cannot write it into user data.",
		Remedy: "Write the value in the form that the hint shows.",
		Wrong: Example{YAML: al2023Group + `
labels:
  - team=ml`},
		Right: Example{YAML: al2023Group + `
labels:
  team: ml`},
	},
	{
		Code:  ValueUnchecked,
		Title: "A value is not known, so it is not checked",
		Why: "The value is a variable that has no value, is known only after `terraform apply`, or is an ID that a dry run did " +
			"not look up. It may well be right, but udgen cannot say so. The rest of the input is checked.",
		Remedy: "Give a variable its value with `--var` or `--var-file`. For a dry run, pass `--discover`. For Terraform, check a " +
			"later plan.",
		SeeAlso: "input.md#variables",
		Wrong: Example{YAML: al2023Group + `
labels:
  team: ${TEAM}`},
		Right: Example{
			Command: "udgen validate nodes.yaml --var TEAM=ml",
			YAML: al2023Group + `
labels:
  team: ${TEAM}`,
		},
	},
	{
		Code:  ManifestRefused,
		Title: "The API server would refuse a NodePool or EC2NodeClass",
		Why: "The manifest breaks the schema or a validation rule of Karpenter's CRDs. `kubectl apply` or the GitOps sync " +
			"fails, and the cluster keeps the old object or has none.\n\n" +
			"It is an error in `validate`, and a warning in `render`. If Karpenter's version is not known, what only some versions " +
			"refuse is a warning.",
		Remedy: "Correct the field that the message names.",
		Wrong: Example{YAML: karpenterClass + `
  amiSelectorTerms: [{id: ami-0123456789abcdef0}]`},
		Right: Example{YAML: karpenterClass + `
  amiSelectorTerms: [{id: ami-0123456789abcdef0}]
  amiFamily: AL2023`},
	},
	{
		Code:   CodeUnknown,
		Title:  "--ignore or a udgen:ignore comment names a code that does not exist",
		Why:    "It has no effect, so the findings that it was meant to leave out are still reported.",
		Remedy: "Use the code that the hint offers. `udgen explain` lists them all.",
		Wrong: Example{
			Command: "udgen validate nodes.yaml --ignore kubelet-defaults-lost",
			YAML:    al2023Group,
		},
		Right: Example{
			Command: "udgen validate nodes.yaml --ignore kubelet-default-lost",
			YAML:    al2023Group,
		},
	},
	{
		Code:  IgnoreUnused,
		Title: "A udgen:ignore comment drops nothing",
		Why: "Either the fault has been corrected, or the comment is in the wrong place. One that is left behind would hide the next " +
			"fault with that code.",
		Remedy:  "Remove the comment, or move it to just above the key or the block that has the finding.",
		SeeAlso: "commands.md#ignoring-a-finding",
		Wrong: Example{YAML: al2023Group + `
# udgen:ignore kubelet-unknown our own build has this field
kubelet: {maxPods: 58}`},
		Right: Example{YAML: al2023Group + `
# udgen:ignore kubelet-unknown our own build has this field
kubelet: {podStartBoost: true}`},
	},
	{
		Code:  KindUnsupported,
		Title: "udgen or this command does not support the kind",
		Why: "udgen reads `udgen/v1` and Karpenter's v1 API, and not Karpenter's alpha and beta APIs. The EC2 commands refuse " +
			"an eksctl ClusterConfig and a Terraform plan, because those tools launch the nodes themselves. `convert --write` " +
			"edits only Karpenter's kinds and NodeGroups.",
		Remedy: "Write `apiVersion: udgen/v1` and `kind: NodeGroup`, or follow Karpenter's migration guide to v1. `udgen convert` " +
			"turns an eksctl node group into a NodeGroup.",
		Wrong: Example{YAML: `apiVersion: udgen/v1beta1
kind: NodeGroup
family: AL2023`},
		Right: Example{YAML: al2023Group},
	},
	{
		Code:  KindSkipped,
		Title: "A document was skipped because of its kind",
		Why: "A document of one of Karpenter's API groups has no kind, or a misspelt one, so nothing in it is checked. " +
			"`tolerations --check` also skips a kind of workload that it does not know.\n\n" +
			"As a note, it says that a NodePool uses another class than EC2NodeClass, such as the NodeClass of EKS Auto Mode. " +
			"Those nodes take no user data.",
		Remedy: "Check the spelling of `kind`: case matters. The note needs no action.",
		Wrong: Example{YAML: `apiVersion: karpenter.k8s.aws/v1
kind: Ec2NodeClas
metadata: {name: default}`},
		Right:         Example{YAML: al2023Class},
		NotesAreQuiet: true,
	},
	{
		Code:  ClassMissing,
		Title: "A NodePool's EC2NodeClass is not in the input",
		Why: "The class has the AMI family, the user data and kubelet's settings, so udgen cannot tell what the pool's nodes " +
			"get without it. If the class is missing from the cluster too, Karpenter launches no node for the pool.",
		Remedy: "Pass the file or directory that has the class, or correct `nodeClassRef.name`.",
		Wrong: Example{
			Command: "udgen validate pool.yaml",
			Other: File{Name: "pool.yaml", Content: karpenterPool + `
      requirements: []`},
		},
		Right: Example{
			Command: "udgen validate pool.yaml nodes.yaml",
			YAML:    al2023Class,
			Other: File{Name: "pool.yaml", Content: karpenterPool + `
      requirements: []`},
		},
	},
	{
		Code:  Ambiguous,
		Title: "Several groups, classes or clusters match where one is needed",
		Why: "The command works on one group and the input has several. Or two groups of one file, or two EC2NodeClasses, have " +
			"the same name. Or the input describes several clusters, and the group names none. udgen does not guess.",
		Remedy: "Pick a group with `--name` or a cluster with `--cluster-name`, rename one of the two, or pass fewer files.",
		Wrong: Example{
			Command: "udgen render nodes.yaml",
			YAML: al2023Group + `
name: web
---
apiVersion: udgen/v1
kind: NodeGroup
family: AL2023
name: batch`,
		},
		Right: Example{
			Command: "udgen render nodes.yaml --name web",
			YAML: al2023Group + `
name: web
---
apiVersion: udgen/v1
kind: NodeGroup
family: AL2023
name: batch`,
		},
	},
	{
		Code:  NoGroup,
		Title: "The input has no group of nodes, or none of that name",
		Why: "udgen found nothing to check or render. That is an error, so that a CI job with a wrong path or name does not " +
			"pass.",
		Remedy: "Check the path, each document's `apiVersion` and `kind`, and the value of `--name`.",
		Wrong: Example{
			Command: "udgen validate nodes.yaml --name batch",
			YAML: al2023Group + `
name: web`,
		},
		Right: Example{
			Command: "udgen validate nodes.yaml --name web",
			YAML: al2023Group + `
name: web`,
		},
	},
	{
		Code:  TemplateUnexpanded,
		Title: "A Helm, Terraform or envsubst placeholder was never filled in",
		Why: "A value or a script still contains `{{ ... }}`, `%{ ... }` or `${...}`. The node would get that text as it is: " +
			"kubelet refuses it in a label or a taint, and a script fails at it.\n\n" +
			"`validate` accepts a `${NAME}` that has no value, and reports `value-unchecked`. The commands that write user " +
			"data refuse it.",
		Remedy: "Give variables their values with `--var`. Expand any other template first, with `helm template` or " +
			"`templatefile`, and pass the result to udgen.",
		SeeAlso: "input.md#variables",
		Wrong: Example{
			Command: "udgen render nodes.yaml",
			YAML: al2023Group + `
labels:
  team: ${TEAM}`,
		},
		Right: Example{
			Command: "udgen render nodes.yaml --var TEAM=ml",
			YAML: al2023Group + `
labels:
  team: ${TEAM}`,
		},
	},
	{
		Code:  VersionUnknown,
		Title: "udgen does not know this version of Kubernetes or Karpenter",
		Why: "udgen checks flags, feature gates and fields against tables of each version. It takes a newer version to be like the " +
			"newest that it knows, so it misses what that version removed, and only warns of names that may be new. " +
			"`udgen version` prints what the tables cover.",
		Remedy:  "Update udgen. Until there is a release that knows the version, read that version's release notes.",
		SeeAlso: "versions.md#newer-versions",
		Wrong: Example{YAML: al2023Group + `
cluster: {kubernetesVersion: "1.99"}`},
		Right: Example{YAML: al2023Group + `
cluster: {kubernetesVersion: "1.34"}`},
	},
}
