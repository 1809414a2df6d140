package karpenter_test

import (
	"strings"
	"testing"
)

func classWithoutRole(lines ...string) string {
	return strings.Replace(class(lines...), "  role: nodes\n", "", 1)
}

func images(terms string) string { return class("amiSelectorTerms: ["+terms+"]", "amiFamily: AL2023") }

func disks(mappings string) string { return class("blockDeviceMappings: [" + mappings + "]") }

func kubelet(settings string) string { return class("kubelet: {" + settings + "}") }

// interfaces gives each three lines, from line 5. Each is given as its card, its device and its type.
func interfaces(all ...string) string {
	lines := []string{"networkInterfaces:"}
	for _, one := range all {
		words := strings.Fields(one)
		lines = append(lines, "- networkCardIndex: "+words[0], "  deviceIndex: "+words[1], "  interfaceType: "+words[2])
	}
	return class(lines...)
}

func TestClassRules(t *testing.T) {
	checkRules(t, []manifestRule{
		{
			Name:  "role and profile",
			Wrong: class("instanceProfile: nodes"),
			Want:  "error manifest-refused:3",
			Says:  "exactly one of role and instanceProfile",
			Right: classWithoutRole("instanceProfile: nodes"),
		},
		{
			Name:  "neither role nor profile",
			Wrong: classWithoutRole("tags: {}"),
			Want:  "error manifest-refused:3",
			Says:  "exactly one of role and instanceProfile",
			Right: class("tags: {}"),
		},
		{
			Name:  "empty role",
			Wrong: class(`role: ""`),
			Says:  "role may not be empty",
			Right: class("role: a"),
		},
		{
			Name:  "empty profile",
			Wrong: classWithoutRole(`instanceProfile: ""`),
			Says:  "instanceProfile may not be empty",
			Right: classWithoutRole("instanceProfile: a"),
		},
		{
			Name:  "tag of the cluster",
			Wrong: class("tags: {kubernetes.io/cluster/prod: owned}"),
			Says:  `"kubernetes.io/cluster/prod" is reserved`,
			Right: class("tags: {kubernetes.io/role: owned}"),
		},
		{
			Name:  "tag of a cluster that is a hole",
			Wrong: class(`tags: {"kubernetes.io/cluster/${NAME}": owned}`),
			Says:  `"kubernetes.io/cluster/${NAME}" is reserved`,
			Right: class(`tags: {"${NAME}": owned}`),
		},
		{
			Name:  "tag of EKS",
			Wrong: class(`tags: {"eks:eks-cluster-name": a}`),
			Says:  "is reserved",
			Right: class(`tags: {"eks:eks-cluster": a}`),
		},
		{
			Name:  "tag of the pool",
			Wrong: class(`tags: {karpenter.sh/nodepool: "${POOL}"}`),
			Says:  "is reserved",
			Right: class(`tags: {karpenter.sh/discovery: "${POOL}"}`),
		},
		{
			Name:  "tag of the claim",
			Wrong: class("tags: {karpenter.sh/nodeclaim: a}"),
			Says:  "is reserved",
			Right: class("tags: {karpenter.sh/nodeclaims: a}"),
		},
		{
			Name:  "tag of the class",
			Wrong: class("tags: {karpenter.k8s.aws/ec2nodeclass: a}"),
			Says:  "is reserved",
			Right: class("tags: {karpenter.k8s.aws/class: a}"),
		},
		{
			Name:  "tag with no key",
			Wrong: class(`tags: {"": a}`),
			Says:  "is reserved",
			Right: class(`tags: {a: ""}`),
		},
		{
			Name:  "no TCP timeout",
			Wrong: class("connectionTracking: {}"),
			Says:  "needs a timeout",
			Right: class("connectionTracking: {tcpEstablishedTimeout: 60}"),
		},
		{
			Name:  "no stream timeout",
			Wrong: class("connectionTracking: {}"),
			Says:  "needs a timeout",
			Right: class("connectionTracking: {udpStreamTimeout: 60}"),
		},
		{
			Name:  "no UDP timeout",
			Wrong: class("connectionTracking: {}"),
			Says:  "needs a timeout",
			Right: class("connectionTracking: {udpTimeout: 60}"),
		},
		{
			Name:  "no placement group",
			Wrong: class("placementGroupSelector: {}"),
			Says:  "exactly one of name and id",
			Right: class("placementGroupSelector: {name: a}"),
		},
		{
			Name:  "two placement groups",
			Wrong: class("placementGroupSelector: {name: a, id: pg-1}"),
			Says:  "exactly one of name and id",
			Right: class("placementGroupSelector: {id: pg-1}"),
		},
	})
}

func TestSelectorTermRules(t *testing.T) {
	checkRules(t, []manifestRule{
		{
			Name:  "no terms",
			Wrong: class("subnetSelectorTerms: []"),
			Says:  "subnetSelectorTerms may not be empty",
			Right: class("subnetSelectorTerms: [{id: subnet-1}]"),
		},
		{
			Name:  "empty term",
			Wrong: class("subnetSelectorTerms: [{}]"),
			Says:  "needs id or tags",
			Right: class("subnetSelectorTerms: [{tags: {a: b}}]"),
		},
		{
			Name:  "only a filter",
			Wrong: class(`capacityReservationSelectorTerms: [{ownerID: "111122223333"}]`),
			Says:  "needs id, tags or instanceMatchCriteria",
			Right: class(`capacityReservationSelectorTerms: [{ownerID: "111122223333", instanceMatchCriteria: open}]`),
		},
		{
			Name:  "tag with no value",
			Wrong: class(`subnetSelectorTerms: [{tags: {a: ""}}]`),
			Says:  "needs a key and a value",
			Right: class(`subnetSelectorTerms: [{tags: {a: "*"}}]`),
		},
		{
			Name:  "tag with no key",
			Wrong: class(`subnetSelectorTerms: [{tags: {"": "${VALUE}"}}]`),
			Says:  "needs a key and a value",
			Right: class(`subnetSelectorTerms: [{tags: {a: "${VALUE}"}}]`),
		},
		{
			Name:  "id with tags in every term",
			Wrong: class("subnetSelectorTerms: [{id: subnet-1, tags: {a: b}}]"),
			Says:  "id cannot be combined",
			Right: class("subnetSelectorTerms: [{id: subnet-1, tags: {a: b}}, {id: subnet-2}]"),
		},
		{
			Name:  "name with tags",
			Wrong: class("securityGroupSelectorTerms: [{name: a, tags: {a: b}}]"),
			Says:  "name cannot be combined",
			Right: class("securityGroupSelectorTerms: [{name: a}, {tags: {a: b}}]"),
		},
		{
			Name:  "id with a filter",
			Wrong: class(`capacityReservationSelectorTerms: [{id: cr-1, ownerID: "111122223333"}]`),
			Says:  "id cannot be combined",
			Right: class(`capacityReservationSelectorTerms: [{tags: {a: b}, ownerID: "111122223333"}]`),
		},
	})
}

func TestImageRules(t *testing.T) {
	checkRules(t, []manifestRule{
		{
			Name:  "only an owner",
			Wrong: images("{owner: self}"),
			Says:  "needs alias, id, name, tags or ssmParameter",
			Right: images("{owner: self, name: a}"),
		},
		{
			Name:  "id with an owner",
			Wrong: images("{id: ami-1, owner: self}"),
			Says:  "cannot be combined",
			Right: images("{id: ami-1, ssmParameter: /a}"),
		},
		{
			Name:  "id with tags",
			Wrong: images("{id: ami-1, tags: {a: b}}, {id: ami-2}"),
			Says:  "cannot be combined",
			Right: images("{name: a, tags: {a: b}}, {id: ami-2}"),
		},
		{
			Name:  "alias with a name",
			Wrong: images("{alias: al2023@latest, name: a}"),
			Says:  "cannot be combined",
			Right: images("{alias: al2023@latest}"),
		},
		{
			Name:  "alias beside a term",
			Wrong: images("{alias: al2023@latest}, {id: ami-1}"),
			Says:  "must be the only term",
			Right: images("{id: ami-2}, {id: ami-1}"),
		},
		{
			Name:  "no family",
			Wrong: class("amiSelectorTerms: [{id: ami-1}]"),
			Says:  "needs amiFamily",
			Right: images("{id: ami-1}"),
		},
		{
			Name:  "unknown alias",
			Wrong: class(`amiSelectorTerms: [{alias: "ubuntu@latest"}]`),
			Says:  `"ubuntu@latest" is not a valid alias`,
			Right: class(`amiSelectorTerms: [{alias: "bottlerocket@latest"}]`),
		},
		{
			Name:  "alias of Custom",
			Wrong: class(`amiSelectorTerms: [{alias: "custom@latest"}]`),
			Says:  "not a valid alias",
			Right: class(`amiSelectorTerms: [{alias: "al2@latest"}]`),
		},
		{
			Name:  "alias in upper case",
			Wrong: class(`amiSelectorTerms: [{alias: "AL2023@latest"}]`),
			Says:  "not a valid alias",
			Right: class(`amiSelectorTerms: [{alias: "al2023@latest"}]`),
		},
		{
			Name:  "alias with no release",
			Wrong: class(`amiSelectorTerms: [{alias: "al2023@"}]`),
			Says:  "not a valid alias",
			Right: class(`amiSelectorTerms: [{alias: "al2023@v20250101"}]`),
		},
		{
			Name:  "pinned Windows",
			Wrong: class(`amiSelectorTerms: [{alias: "windows2022@v1"}]`),
			Says:  "Windows has only @latest",
			Right: class(`amiSelectorTerms: [{alias: "windows2022@latest"}]`),
		},
		{
			Name:  "another family",
			Wrong: class("amiFamily: AL2", `amiSelectorTerms: [{alias: "al2023@latest"}]`),
			Says:  "must be AL2023 or Custom",
			Right: class("amiFamily: Custom", `amiSelectorTerms: [{alias: "al2023@latest"}]`),
		},
		{
			Name:  "unknown alias with a hole",
			Wrong: class(`amiSelectorTerms: [{alias: "ubuntu@${RELEASE}"}]`),
			Says:  `"ubuntu@${RELEASE}" is not a valid alias`,
			Right: class(`amiSelectorTerms: [{alias: "al2023@${RELEASE}"}]`),
		},
		{
			Name:  "another family beside a hole",
			Wrong: class("amiFamily: AL2", `amiSelectorTerms: [{alias: "al2023@${RELEASE}"}]`),
			Says:  "must be AL2023 or Custom",
			Right: class("amiFamily: AL2023", `amiSelectorTerms: [{alias: "al2023@${RELEASE}"}]`),
		},
		{
			Name:  "alias that is a hole",
			Wrong: class(`amiSelectorTerms: [{alias: "${ALIAS}"}]`),
			Want:  uncheckedAt4,
			Says:  "${ALIAS}",
			Right: class(`amiSelectorTerms: [{alias: "al2023@latest"}]`),
		},
		{
			Name:  "release of Windows that is a hole",
			Wrong: class(`amiSelectorTerms: [{alias: "windows2022@${RELEASE}"}]`),
			Want:  uncheckedAt4,
			Says:  "${RELEASE}",
			Right: class(`amiSelectorTerms: [{alias: "windows2022@latest"}]`),
		},
		{
			Name:  "family that is a hole",
			Wrong: class("amiFamily: ${FAMILY}", `amiSelectorTerms: [{alias: "al2023@latest"}]`),
			Want:  uncheckedAt4,
			Says:  "${FAMILY}",
			Right: class("amiFamily: AL2023", `amiSelectorTerms: [{alias: "al2023@latest"}]`),
		},
	})
}

func TestDiskAndInterfaceRules(t *testing.T) {
	checkRules(t, []manifestRule{
		{
			Name:  "two roots",
			Wrong: disks("{rootVolume: true}, {rootVolume: yes}"),
			Says:  "only one block device mapping",
			Right: disks("{rootVolume: true}, {rootVolume: false}"),
		},
		{
			Name:  "no size",
			Wrong: disks("{ebs: {encrypted: true}}"),
			Says:  "needs a volumeSize or a snapshotID",
			Right: disks("{ebs: {volumeSize: 4Gi}}"),
		},
		{
			Name:  "rate with no snapshot",
			Wrong: disks("{ebs: {volumeSize: 4Gi, volumeInitializationRate: 100}}"),
			Says:  "volumeInitializationRate needs a snapshotID",
			Right: disks("{ebs: {snapshotID: snap-1, volumeInitializationRate: 100}}"),
		},
		{
			Name:  "same device",
			Wrong: interfaces("0 0 interface", "0 0 efa-only"),
			Want:  "error manifest-refused:8",
			Says:  "the same networkCardIndex and deviceIndex",
			Right: interfaces("0 0 interface", "1 0 efa-only"),
		},
		{
			Name:  "two EFAs on a card",
			Wrong: interfaces("0 0 interface", "0 1 efa-only", "0 2 efa-only"),
			Want:  "error manifest-refused:11",
			Says:  "only one efa-only",
			Right: interfaces("0 0 interface", "0 1 efa-only", "1 2 efa-only"),
		},
		{
			Name:  "primary on another card",
			Wrong: interfaces("1 0 interface"),
			Says:  "no primary interface",
			Right: interfaces("1 0 interface", "0 0 interface"),
		},
		{
			Name:  "primary on another device",
			Wrong: interfaces("0 1 interface"),
			Says:  "no primary interface",
			Right: interfaces("0 1 interface", "0 0 interface"),
		},
		{
			Name:  "primary of another type",
			Wrong: interfaces("0 0 efa-only"),
			Says:  "no primary interface",
			Right: class("networkInterfaces: []"),
		},
	})
}

func TestKubeletRules(t *testing.T) {
	checkRules(t, []manifestRule{
		{
			Name:  "equal thresholds",
			Wrong: kubelet("imageGCHighThresholdPercent: 50, imageGCLowThresholdPercent: 50"),
			Says:  "must be above",
			Right: kubelet("imageGCHighThresholdPercent: 51, imageGCLowThresholdPercent: 50"),
		},
		{
			Name:  "only one threshold",
			Wrong: kubelet("imageGCHighThresholdPercent: 0, imageGCLowThresholdPercent: 50"),
			Says:  "must be above",
			Right: kubelet("imageGCHighThresholdPercent: 0"),
		},
		{
			Name:  "unknown signal",
			Wrong: kubelet("evictionHard: {memory.free: 5%}"),
			Says:  "no eviction signal memory.free",
			Right: kubelet("evictionHard: {memory.available: 5%}"),
		},
		{
			Name:  "no grace period",
			Wrong: kubelet("evictionSoft: {pid.available: 5%}"),
			Says:  "is not in evictionSoftGracePeriod",
			Right: kubelet("evictionSoft: {pid.available: 5%}, evictionSoftGracePeriod: {pid.available: 1m}"),
		},
		{
			Name:  "only a grace period",
			Wrong: kubelet("evictionSoftGracePeriod: {pid.available: 1m}"),
			Says:  "of evictionSoftGracePeriod is not in evictionSoft",
			Right: kubelet("evictionSoftGracePeriod: {}"),
		},
		{
			Name:  "unknown resource",
			Wrong: kubelet("kubeReserved: {storage: 1Gi}"),
			Says:  "cannot reserve storage",
			Right: kubelet("kubeReserved: {ephemeral-storage: 1Gi}"),
		},
		{
			Name:  "negative reservation",
			Wrong: kubelet("systemReserved: {cpu: -1m}"),
			Says:  "cannot be negative",
			Right: kubelet("systemReserved: {cpu: 0m}"),
		},
		{
			Name:  "signal that is a hole",
			Wrong: kubelet(`evictionHard: {"${SIGNAL}": 5%}`),
			Want:  uncheckedAt4,
			Says:  "${SIGNAL}",
			Right: kubelet("evictionHard: {pid.available: 5%}"),
		},
		{
			Name:  "resource that is a hole",
			Wrong: kubelet(`kubeReserved: {"${RESOURCE}": 1Gi}`),
			Want:  uncheckedAt4,
			Says:  "${RESOURCE}",
			Right: kubelet("kubeReserved: {memory: 1Gi}"),
		},
	})
}

func TestHolesDoNotGetAClassRefused(t *testing.T) {
	checkNotRefused(t,
		classWithoutRole("${ROLE}"),
		class("role: ${ROLE}"),
		class("connectionTracking: ${TRACKING}"),
		class(`placementGroupSelector: {"${KEY}": a}`),
		class("subnetSelectorTerms: ${TERMS}"),
		class("subnetSelectorTerms:", "- ${TERM}"),
		class("subnetSelectorTerms:", "  - {id: subnet-1, tags: {a: b}}", "  ${MORE}"),
		class("amiSelectorTerms:", "- ${TERM}"),
		class("amiSelectorTerms:", "  - alias: al2023@latest", "  ${MORE}"),
		class("amiSelectorTerms: [{id: ami-1}]", "${FAMILY}"),
		class("blockDeviceMappings:", "- ebs:", "    volumeInitializationRate: 100", "    ${SNAPSHOT}"),
		interfaces("${CARD} 0 interface"),
		interfaces("0 0 ${TYPE}"),
		class("networkInterfaces:", "- ${FIRST}", "- ${SECOND}"),
		class("kubelet:", "  evictionSoft: {pid.available: 5%}", "  evictionSoftGracePeriod: ${PERIODS}"),
		kubelet(`evictionSoft: {"${SIGNAL}": 5%}, evictionSoftGracePeriod: {pid.available: 1m}`),
	)
}
