package karpenter_test

import "testing"

func requirement(fields string) string {
	return pool("template: {spec: {" + classRef + ", requirements: [{" + fields + "}]}}")
}

func label(entry string) string {
	return pool("template: {metadata: {labels: {" + entry + "}}, spec: {" + classRef + ", requirements: []}}")
}

func reference(fields string) string {
	return pool("template: {spec: {nodeClassRef: {" + fields + "}, requirements: []}}")
}

func TestPoolRules(t *testing.T) {
	checkRules(t, []manifestRule{
		{
			Name:  "limit beside replicas",
			Wrong: pool("limits: {cpu: 4}", "replicas: 2"),
			Says:  "no limit but nodes",
			Right: pool("limits: {nodes: 4}", "replicas: 2"),
		},
		{
			Name:  "weight beside replicas",
			Wrong: pool("weight: 1", "replicas: 2"),
			Says:  "cannot have a weight",
			Right: pool("weight: 1", "limits: {cpu: 4}"),
		},
		{
			Name:  "only a schedule",
			Wrong: pool(`disruption: {consolidateAfter: 0s, budgets: [{nodes: "0", schedule: "@daily"}]}`),
			Says:  "both schedule and duration",
			Right: pool(`disruption: {consolidateAfter: 0s, budgets: [{nodes: "0", schedule: "@daily", duration: 1h}]}`),
		},
		{
			Name:  "only a duration",
			Wrong: pool(`disruption: {consolidateAfter: 0s, budgets: [{nodes: "0", duration: 1h}]}`),
			Says:  "both schedule and duration",
			Right: pool(`disruption: {consolidateAfter: 0s, budgets: [{nodes: "0"}]}`),
		},
		{
			Name:  "empty group",
			Wrong: reference(`group: "", kind: a, name: a`),
			Says:  "group may not be empty",
			Right: reference("group: a, kind: a, name: a"),
		},
		{
			Name:  "empty kind",
			Wrong: reference(`group: a, kind: "", name: a`),
			Says:  "kind may not be empty",
			Right: reference("group: a, kind: a, name: a"),
		},
		{
			Name:  "empty name",
			Wrong: reference(`group: a, kind: a, name: ""`),
			Says:  "name may not be empty",
			Right: reference("group: a, kind: a, name: a"),
		},
		{
			Name:  "host name",
			Wrong: label("kubernetes.io/hostname: a"),
			Says:  "kubernetes.io/hostname is restricted",
			Right: label("kubernetes.io/os: linux"),
		},
		{
			Name:  "label of Karpenter",
			Wrong: label("karpenter.sh/nodepool: a"),
			Says:  "is restricted",
			Right: label("karpenter.sh/capacity-type: spot"),
		},
		{
			Name:  "subdomain of Karpenter",
			Wrong: label("x.karpenter.sh/a: a"),
			Says:  "is restricted",
			Right: label("example.com/karpenter.sh: a"),
		},
		{
			Name:  "misspelt label of the provider",
			Wrong: label("karpenter.k8s.aws/instance-famly: a"),
			Says:  `did you mean "karpenter.k8s.aws/instance-family"?`,
			Right: label("karpenter.k8s.aws/instance-family: a"),
		},
		{
			Name:  "key that is a hole",
			Wrong: label(`"karpenter.sh/${KEY}": a`),
			Want:  uncheckedAt4,
			Says:  "${KEY}",
			Right: label("team: a"),
		},
		{
			Name:  "limit that is a hole",
			Wrong: pool(`limits: {"${KEY}": 4}`, "replicas: 2"),
			Want:  uncheckedAt4,
			Says:  "${KEY}",
			Right: pool(`limits: {"${KEY}": 4}`),
		},
	})
}

func TestRequirementRules(t *testing.T) {
	checkRules(t, []manifestRule{
		{
			Name:  "restricted key",
			Wrong: requirement("key: karpenter.sh/nodepool, operator: Exists"),
			Says:  "is restricted",
			Right: requirement("key: karpenter.sh/capacity-type, operator: Exists"),
		},
		{
			Name:  "In with no values",
			Wrong: requirement("key: a, operator: In"),
			Says:  "In needs 1 or more",
			Right: requirement("key: a, operator: NotIn"),
		},
		{
			Name:  "In with an empty list",
			Wrong: requirement("key: a, operator: In, values: []"),
			Says:  "In needs 1 or more",
			Right: requirement("key: a, operator: In, values: [a]"),
		},
		{
			Name:  "too few for minValues",
			Wrong: requirement("key: a, operator: In, values: [a, b], minValues: 3"),
			Says:  "In needs 3 or more",
			Right: requirement("key: a, operator: In, values: [a, b], minValues: 2"),
		},
		{
			Name:  "negative bound",
			Wrong: requirement(`key: a, operator: Gt, values: ["-1"]`),
			Says:  "Gt needs one integer",
			Right: requirement(`key: a, operator: Gt, values: ["0"]`),
		},
		{
			Name:  "two bounds",
			Wrong: requirement(`key: a, operator: Lt, values: ["1", "2"]`),
			Says:  "Lt needs one integer",
			Right: requirement(`key: a, operator: Lt, values: ["1"]`),
		},
		{
			Name:  "bound that is no number",
			Wrong: requirement("key: a, operator: Gte, values: [4Gi]"),
			Says:  "Gte needs one integer",
			Right: requirement(`key: a, operator: Gte, values: ["4"]`),
		},
		{
			Name:  "no bound",
			Wrong: requirement("key: a, operator: Lte"),
			Says:  "Lte needs one integer",
			Right: requirement(`key: a, operator: Lte, values: ["4"]`),
		},
		{
			Name:  "two bounds that are holes",
			Wrong: requirement(`key: a, operator: Gt, values: ["${LOW}", "${HIGH}"]`),
			Says:  "Gt needs one integer",
			Right: requirement(`key: a, operator: In, values: ["${LOW}", "${HIGH}"]`),
		},
		{
			Name:  "bound that is a hole",
			Wrong: requirement(`key: a, operator: Gt, values: ["${LOW}"]`),
			Want:  uncheckedAt4,
			Says:  "${LOW}",
			Right: requirement(`key: a, operator: Gt, values: ["2"]`),
		},
	})
}

func TestAHoleDoesNotHideAPoolsFault(t *testing.T) {
	for _, manifest := range []string{
		label(`karpenter.sh/nodepool: "${POOL}"`),
		pool("weight: ${WEIGHT}", "replicas: ${REPLICAS}"),
		requirement(`key: "${KEY}", operator: In, values: []`),
	} {
		if checkManifest(manifest).Err() == nil {
			t.Errorf("this is not refused:\n%s", manifest)
		}
	}
}

func TestHolesDoNotGetAPoolRefused(t *testing.T) {
	checkNotRefused(t,
		pool("disruption:", "  consolidateAfter: 0s", "  budgets:", `  - nodes: "0"`, "    duration: 1h", "    ${SCHEDULE}"),
		requirement("key: a, operator: In, values: ${VALUES}"),
		requirement("key: a, operator: Gt, values: ${VALUES}"),
		requirement(`key: a, operator: In, "${FIELD}": [a]`),
		requirement("key: a, operator: ${OPERATOR}"),
		requirement("key: a, operator: In, values: [a], minValues: ${FEWEST}"),
	)
}
