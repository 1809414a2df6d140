package kubelet_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/expect"
)

// wordPattern matches a hole, a key, a flag's name, or a value or a piece of one.
var wordPattern = regexp.MustCompile(`\$\{\w+\}|[\w./%*+()-]+`)

// withEachHole returns a copy of an input for each of its words, with a hole in that place.
func withEachHole(input string) []string {
	settings, _, _ := strings.Cut(input, "#")

	var copies []string
	for _, span := range wordPattern.FindAllStringIndex(settings, -1) {
		start, end := span[0], span[1]
		if strings.HasPrefix(input[start:], "--") {
			start += len("--") // so that the line still holds flags
		} else if strings.HasPrefix(input[start:], "-v") {
			continue
		}
		copies = append(copies, input[:start]+"${HOLE}"+input[end:])
	}
	return copies
}

func TestAHoleInANameMayBeTheFieldThatIsAbsent(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "imageGCHighThresholdPercent: 75\neviction${X}: 70",
			Says:  "must be below",
			Right: "imageGCHighThresholdPercent: 75\nimage${X}: 70",
		},
		{
			Wrong: "imageGCHighThresholdPercent: 75\n--eviction-${X}=70",
			Says:  "must be below",
			Right: "imageGCHighThresholdPercent: 75\n--image-${X}=70",
		},
		{
			Wrong: "imageGCHighThresholdPercent: 75\nlogging: ${X}",
			Says:  "must be below",
			Right: "imageGCHighThresholdPercent: 75\n--v=2 ${X}",
		},
		{
			Wrong: "imageGCHighThresholdPercent: 75\nimageGCLowThresholdPercent: 80\n${X}: 1",
			Says:  "must be below",
			Right: "imageGCHighThresholdPercent: 75\n${X}: 1",
		},
		{
			Wrong: "enableSystemLogQuery: true\nfeatureGates: {${X}: false}",
			Says:  "NodeLogQuery",
			Right: "enableSystemLogQuery: true\nfeatureGates: {${X}: true}",
		},
		{
			Wrong: "enableSystemLogQuery: true\nkubeReserved: ${X}",
			Says:  "NodeLogQuery",
			Right: "enableSystemLogQuery: true\nfeatureGates: ${X}",
		},
		{
			Wrong: "evictionSoft: {memory.available: 5%}\n--kube-reserved=${X}",
			Says:  "no grace period",
			Right: "evictionSoft: {memory.available: 5%}\n--eviction-soft-grace-period=${X}",
		},
	})
}

func TestWhatIsBesideAHoleIsChecked(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "{podsPerCore: -1, ${X}: 1}", Says: "podsPerCore", Right: "{podsPerCore: 0, ${X}: 1}"},
		{Wrong: "kubeReserved: {cpus: ${X}}", Says: `no key "cpus"`, Right: "kubeReserved: {cpu: ${X}}"},
		{Wrong: "kubeReserved: {${X}: lots}", Says: "a quantity", Right: "kubeReserved: {${X}: 1Gi}"},
		{
			Wrong: "--cluster-dns=${X},dns",
			Want:  "error cluster-invalid:1",
			Says:  `"dns" is not an IP address`,
			Right: "--cluster-dns=${X},10.0.0.10",
		},
		{Wrong: "--node-ip=${X},10.0.0.1,10.0.0.2", Want: flagRefused, Says: "one address", Right: "--node-ip=${X},10.0.0.1"},
		{Wrong: "--node-labels=-${X}=a", Want: "error label-invalid:1", Says: "the name in its key", Right: "--node-labels=a-${X}=a"},
		{
			Wrong: "--node-labels=kubernetes.io/x${X}=a",
			Want:  "error label-restricted:1",
			Says:  "refuses to start",
			Right: "--node-labels=kubernetes.io/host${X}=a",
		},
		{
			Wrong: "tracing: {endpoint: ${X}}\nfeatureGates: {KubeletTracing: false}",
			Says:  "KubeletTracing",
			Right: "enableSystemLogQuery: ${X}",
		},
		{Wrong: "cpuManagerPolicyOptions: {${X}: 'true'}", Says: "must be empty", Right: "cpuManagerPolicyOptions: ${X}"},
	})
}

func TestAHoleInAKeyOfTheGroupsSettings(t *testing.T) {
	config, err := tree.FromValue(map[string]any{"imageGCHighThresholdPercent": 75, "podLogsDir": "/logs", withHoles("${KEY}"): 70})
	if err != nil {
		t.Fatal(err)
	}

	var r finding.Report
	settings := kubelet.Decoder{Report: &r, At: finding.Setting("kubelet")}.Decode(config)
	kubelet.Node{HasUnknownFields: true}.Check(&r, settings, nil)

	expect.Findings(t, present.Findings(&r), nil)
	expect.Equal(t, "the unknown values", []string{"KEY"}, r.Unknown())
	expect.Equal(t, "the fields", []string{"imageGCHighThresholdPercent", "podLogsDir"}, tree.Keys(settings.Tree()))
}
