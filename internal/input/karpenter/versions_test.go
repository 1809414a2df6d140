package karpenter_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// versioned is a file, and the version of Karpenter that it is checked against.
type versioned struct{ version, content string }

func on(version, content string) versioned { return versioned{version: version, content: content} }

func (v versioned) load() nodegroup.Input {
	return expect.Files{expect.InputName: v.content}.LoadWith(nodegroup.Options{KarpenterVersion: v.version}, expect.InputName)
}

// validate leaves out the one finding about the version itself.
func (v versioned) validate() userdata.Findings {
	return slices.DeleteFunc(v.load().Validate(), func(f userdata.Finding) bool { return f.Code == finding.VersionUnknown })
}

type versionRule = expect.Rule[versioned]

func withKubelet(settings string, more ...string) string {
	return classFile(append([]string{"kubelet: {" + settings + "}"}, more...)...)
}

// withDisruption has it on line 10.
func withDisruption(fields string) string {
	return withClass(poolFile() + "  disruption: {" + fields + "}\n")
}

func withVolume(fields string) string {
	return classFile("blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 40Gi, " + fields + "}}]")
}

const onAL2 = "amiSelectorTerms: [{alias: al2@v20250101}]"

func TestWhatOnlySomeVersionsTake(t *testing.T) {
	enclaves := classFile("enclaveOptions: {enabled: true}")
	repair := withDisruption(`consolidateAfter: 1m, budgets: [{nodes: "1", reasons: [Unhealthy]}]`)
	undelayed := withDisruption("consolidationPolicy: WhenEmpty")
	logging := withKubelet("logging: {verbosity: 4}")
	emptyTags := classFile("amiSelectorTerms: [{name: a, owner: self, tags: {}}]", "amiFamily: AL2023")
	emptyName := classFile(`securityGroupSelectorTerms: [{id: sg-1}, {name: "", tags: {a: b}}]`)

	expect.Rules(t, versioned.validate, []versionRule{
		{
			Name: "a field, on an earlier version", Wrong: on("1.14", enclaves), Want: "error field-unknown:5",
			Says: "upgrade to Karpenter 1.15", Right: on("1.15", enclaves),
		},
		{
			Name: "a field, on a version before the CRDs", Wrong: on("1.8", enclaves), Want: "error field-unknown:5",
			Says: "with Karpenter 1.8", Right: on("1.8", classFile()),
		},
		{
			Name: "a field, with no version", Wrong: on("", enclaves), Want: "warning field-unknown:5",
			Says: "needs Karpenter 1.15 or later", Right: on("1.16", enclaves),
		},
		{
			Name: "a field of the release notes", Wrong: on("1.15", classFile("amiDriftAction: ReplaceNode")),
			Want: "error field-unknown:5", Says: "upgrade to Karpenter 1.16",
			Right: on("1.16", classFile("amiDriftAction: ReplaceNode")),
		},
		{
			Name: "a field that the release notes may have missed", Wrong: on("1.16", classFile("warmPool: 2")),
			Want: "warning field-unknown:5", Right: on("1.16", classFile()),
		},
		{
			Name: "a field that no CRD has", Wrong: on("1.15", classFile("warmPool: 2")), Want: "error field-unknown:5",
			Says: "refuses it or drops it", Right: on("1.15", classFile()),
		},
		{
			Name: "a value", Wrong: on("1.14", repair), Want: "error manifest-refused:10",
			Says: "upgrade to Karpenter 1.15", Right: on("1.15", repair),
		},
		{
			Name: "a value, with no version", Wrong: on("", repair), Want: "warning manifest-refused:10",
			Says: "Karpenter before 1.15", Right: on("", replaced(repair, "Unhealthy", "Empty")),
		},
		{Name: "a default", Wrong: on("1.14", undelayed), Want: "error manifest-refused:10", Right: on("1.15", undelayed)},
		{
			Name: "a field of kubelet", Wrong: on("1.14", logging), Want: "error field-unknown:5",
			Says: "upgrade to Karpenter 1.15", Right: on("1.15", logging),
		},
		{
			Name: "a field of kubelet, with no version", Wrong: on("", withKubelet("registryBurst: 5")), Want: "warning karpenter-loses:5",
			Says: "before 1.15", Right: on("1.15", withKubelet("registryBurst: 5")),
		},
		{
			Name: "a volume type", Wrong: on("1.15", withVolume("volumeType: io2a, iops: 3000")), Want: "error manifest-refused:5",
			Right: on("1.16", withVolume("volumeType: io2a, iops: 3000")),
		},
		{
			Name: "no iops", Wrong: on("1.16", withVolume("volumeType: io2a")), Want: "error manifest-refused:5",
			Says: "needs iops", Right: on("1.16", withVolume("volumeType: gp3")),
		},
		{
			Name: "an empty name", Wrong: on("1.16", emptyName), Want: "error manifest-refused:5",
			Says: "name may not be empty", Right: on("1.16", classFile("securityGroupSelectorTerms: [{tags: {a: b}}]")),
		},
		{
			Name: "empty tags, with no version", Wrong: on("", emptyTags),
			Want: "warning manifest-refused:5", Says: "from 1.16 on",
			Right: on("1.15", emptyTags),
		},
	})
}

func TestWhatTheControllerRefuses(t *testing.T) {
	rule := func(wrong, right, says string, more ...string) versionRule {
		return versionRule{
			Name: wrong, Wrong: on("1.15", withKubelet(wrong, more...)), Want: "error kubelet-invalid:5", Says: says,
			Right: on("1.15", withKubelet(right, more...)),
		}
	}

	expect.Rules(t, versioned.validate, []versionRule{
		rule("registryBursts: 5", "registryBurst: 5", `did you mean "registryBurst"`),
		rule(`registryBurst: "5"`, "registryBurst: 5", "must be an integer"),
		rule("logging: {verbosity: high}", "logging: {verbosity: 4}", "must be an integer"),
		rule("systemReserved: {cpu: 1}", `systemReserved: {cpu: "1"}`, "must be a string"),
		rule("maxPods: -1", "maxPods: 1", "at least 0"),
		rule("evictionMaxPodGracePeriod: -1", "evictionMaxPodGracePeriod: 0", "at least 0"),
		rule("imageGCHighThresholdPercent: 101", "imageGCHighThresholdPercent: 100", "at most 100"),
		rule("registerWithTaints: []", "registerNode: true", "in the NodePool"),
		rule("evictionMinimumReclaim: {containerfs.available: 1Gi}", "evictionMinimumReclaim: {nodefs.available: 1Gi}", "no eviction"),
		rule("evictionMinimumReclaim: {nodefs.available: 101%}", "evictionMinimumReclaim: {nodefs.available: 100%}", "a percentage"),
		rule("evictionSoft: {pid.available: 5%}", "evictionSoft: {}", "not in evictionSoftGracePeriod"),
		rule("evictionSoft: {pid.available: 5%}, evictionSoftGracePeriod: {pid.available: -1s}",
			"evictionSoft: {pid.available: 5%}, evictionSoftGracePeriod: {pid.available: 1s}", "not negative"),
		rule("registryBurst: 5", "maxPods: 5", "only AL2023", onAL2),
		rule("clusterDNS: [10.0.0.2, 10.0.0.3]", "clusterDNS: [10.0.0.2]", "only one address", onAL2),
		rule("podsPerCore: 2", "maxPods: 2", "no setting for podsPerCore", onBottlerocket),
		rule("maxPods: many", "maxPods: 58", "unknown name many"),
		rule("systemReserved: {memory: 1GB}", "systemReserved: {memory: 1G}", "a quantity or a CEL expression"),

		// Karpenter passes this on, and kubelet does not start.
		rule("cpuManagerPolicy: Static", "cpuManagerPolicy: none", "static"),
		{
			Name: "what every version refuses", Wrong: on("", withKubelet("maxPods: many")), Want: "error manifest-refused:5",
			Says: "Karpenter would refuse this", Right: on("", withKubelet("maxPods: 58")),
		},
		{
			Name: "what 1.14 takes", Wrong: on("", withKubelet("evictionMaxPodGracePeriod: -1")), Want: "warning kubelet-invalid:5",
			Says: "from 1.15 on", Right: on("1.14", withKubelet("evictionMaxPodGracePeriod: -1")),
		},
	})
}

func TestExpressions(t *testing.T) {
	const gate = "# The chart has nodeClassCEL: true\n"
	computed := withKubelet(`maxPods: "min(110, vcpus * 10)"`)

	expect.Rules(t, versioned.validate, []versionRule{
		{Name: "on 1.14", Wrong: on("1.14", computed), Want: "error manifest-refused:5", Says: "1.15", Right: on("1.15", computed+gate)},
		{Name: "with no version", Wrong: on("", computed), Want: "warning kubelet-invalid:5", Says: "1.15", Right: on("", computed+gate)},
		{
			Name: "with the gate off", Wrong: on("1.15", computed+replaced(gate, "true", "false")), Want: "warning kubelet-invalid:5",
			Says: "NodeClassCEL", Right: on("1.15", computed+gate),
		},
		{
			Name: "a number in quotes", Wrong: on("1.15", withKubelet(`maxPods: "110"`)), Want: "warning kubelet-invalid:5",
			Says: "remove the quotes", Right: on("1.15", withKubelet("maxPods: 110")),
		},
		{
			Name: "its value is unknown", Wrong: on("1.15", withKubelet("systemReserved: {memory: 11 * max_pods}")+gate),
			Want: "note value-unchecked:5", Says: "--kubelet systemReserved.memory=",
			Right: on("1.15", withKubelet("systemReserved: {memory: 1Gi}")),
		},
	})
}

func TestWhatANodeGroupCannotHoldIsNotDropped(t *testing.T) {
	computed, enclaves := withKubelet("maxPods: vcpus * 10"), classFile("enclaveOptions: {enabled: true}")

	expect.Rules(t, expect.LeftBehind, []manifestRule{
		{Name: "convert", Wrong: enclaves, Want: "warning convert-not-portable:5", Says: "enclaveOptions", Right: classFile()},
	})
	expect.Rules(t, expect.AtLaunch, []manifestRule{
		{Name: "launch", Wrong: enclaves, Want: "error launch-unsupported:5", Right: replaced(enclaves, "true", "false")},
	})

	if _, findings := expect.Group(t, computed).Request(); !strings.Contains(findings.Error(), "only Karpenter works out") {
		t.Errorf("launching an expression gives %v", findings)
	}
}

func TestWhatMayBeNewInALaterVersionIsNoError(t *testing.T) {
	for name, content := range map[string]string{
		"a field":            classFile("warmPool: 2"),
		"a field elsewhere":  classFile("weight: 2"),
		"a reason":           withDisruption(`budgets: [{nodes: "1", reasons: [Expired]}]`),
		"a volume type":      withVolume("volumeType: gp4"),
		"a family":           classFile("amiSelectorTerms: [{alias: al2027@latest}]"),
		"a named family":     classFile("amiSelectorTerms: [{id: ami-0123456789abcdef0}]", "amiFamily: AL2027"),
		"a policy":           classFile("instanceStorePolicy: RAID5"),
		"a label":            asking("@gpu-driver In [open]").String(),
		"a label of core":    asking("karpenter.sh/capacity-class In [a]").String(),
		"an operator":        asking("@family Matches [m5]").String(),
		"a capacity type":    asking("@capacity In [flex]").String(),
		"a field of kubelet": withKubelet("podStartRate: 5", onBottlerocket),
		"a variable":         withKubelet("maxPods: gpus * 10"),
	} {
		if on("1.15", content).validate().Err() == nil {
			t.Errorf("%s is no error on 1.15", name)
		}
		if findings := on("1.17", content).validate(); findings.Err() != nil || findings.Strict().Err() == nil {
			t.Errorf("%s must give only warnings on 1.17, but gives %v", name, findings)
		}
	}
}

func TestWhatCannotBeNewIsStillAnError(t *testing.T) {
	tainted := withClass(poolFile("taints: [{key: a, effect: NoSchedule}]"))

	expect.Rules(t, versioned.validate, []versionRule{
		{
			Name: "an effect", Wrong: on("1.17", replaced(tainted, "NoSchedule", "No")), Want: "error manifest-refused:7",
			Right: on("1.17", tainted),
		},
		{Name: "a rule", Wrong: on("1.17", classFile(`role: ""`)), Want: "error manifest-refused:5", Right: on("1.17", classFile())},
	})
}

func TestEnclavesLeaveOutTypes(t *testing.T) {
	const enclaves = "enclaveOptions: {enabled: true}"

	expect.Rules(t, versioned.validate, []versionRule{{
		Name: "t3", Wrong: on("1.15", asking("@family In [t3]").withClass(enclaves).String()), Want: "warning pool-empty:15",
		Says: "Nitro Enclaves", Right: on("1.15", asking("@family In [m5]").withClass(enclaves).String()),
	}})
}

func TestDriftOfKubeletByVersion(t *testing.T) {
	soft := withKubelet("evictionSoft: {pid.available: 5%}, evictionSoftGracePeriod: {pid.available: 1m}")

	for name, row := range map[string]struct {
		before, after string
		// want is for 1.14, 1.15 and no version.
		want []change.Verdict
	}{
		"a value":      {withKubelet("maxPods: 1"), withKubelet("maxPods: 2"), []change.Verdict{change.Yes, change.Yes, change.Yes}},
		"a spelling":   {soft, replaced(soft, "1m", "60s"), []change.Verdict{change.No, change.Yes, change.Maybe}},
		"an empty map": {classFile(), withKubelet(""), []change.Verdict{change.Yes, change.No, change.Maybe}},
		"yes, not true": {
			withKubelet("cpuCFSQuota: true"), withKubelet("cpuCFSQuota: yes"), []change.Verdict{change.No, change.No, change.No},
		},
		"an order": {
			withKubelet("clusterDNS: [10.0.0.2, 10.0.0.3]"), withKubelet("clusterDNS: [10.0.0.3, 10.0.0.2]"),
			[]change.Verdict{change.No, change.Yes, change.Maybe},
		},
	} {
		var got []change.Verdict
		for _, version := range []string{"1.14", "1.15", ""} {
			old, now := (*group.Group)(on(version, row.before).load().Groups[0]), (*group.Group)(on(version, row.after).load().Groups[0])
			got = append(got, now.Source().Rollout().Judge(old, now, change.Set{}).Verdict)
		}
		expect.Equal(t, name, row.want, got)
	}
}

func TestBottlerocketKeysByVersion(t *testing.T) {
	swap := classFile(`userData: "[settings.kubernetes]\nmemory-swap-behavior = 'LimitedSwap'"`, onBottlerocket)

	expect.Rules(t, versioned.validate, []versionRule{
		{Name: "1.15", Wrong: on("1.15", swap), Want: "warning karpenter-loses:5", Says: "only from 1.16 on", Right: on("1.16", swap)},
		{Name: "none", Wrong: on("", swap), Want: "warning karpenter-loses:5", Says: "--karpenter-version", Right: on("1.17", swap)},
	})
}
