package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// seededGroup is one value of the variable groups in testdata/seeded.
type seededGroup struct {
	// Kind is managed, scaling or mixed. The last is an Auto Scaling group with a mixed_instances_policy.
	Kind       string            `json:"kind"`
	Format     string            `json:"format"`
	AMIType    string            `json:"ami_type,omitempty"`
	HasImage   bool              `json:"has_image"`
	Bootstraps bool              `json:"bootstraps"`
	Gzip       bool              `json:"gzip"`
	Labels     map[string]string `json:"labels"`
	Taints     []seededTaint     `json:"taints,omitempty"`
	MaxPods    int               `json:"max_pods,omitempty"`
	Script     string            `json:"script"`
	HopLimit   int               `json:"hop_limit,omitempty"`
}

type seededTaint struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

var amiTypesOfFormats = map[string]string{
	"script": "AL2_x86_64", "archive": "AL2_x86_64", "nodeadm": "AL2023_x86_64_STANDARD", "toml": "BOTTLEROCKET_x86_64",
}

func validGroup(random sample.Random) seededGroup {
	g := seededGroup{
		Kind:     sample.Pick(random, "managed", "managed", "scaling", "mixed"),
		Format:   sample.Pick(random, slices.Sorted(maps.Keys(amiTypesOfFormats))...),
		Labels:   map[string]string{"team": sample.Pick(random, "ml", "web", "007", "true")},
		MaxPods:  sample.Pick(random, 0, 58, 110),
		Script:   sample.Pick(random, "echo ready", "echo \"${HOME} é\"\n", "cat <<EOF\n  a\nEOF\n"),
		HopLimit: sample.Pick(random, 0, 1, 2),
		Taints:   []seededTaint{{Key: "dedicated", Value: "gpu"}, {Key: "example.com/spot", Value: "true"}}[:random.IntN(3)],
	}

	// EKS merges its own bootstrap into anything but a plain script.
	g.HasImage = g.Kind != "managed" || g.Format == "script" || random.IntN(2) == 0
	g.Bootstraps = g.HasImage
	g.Gzip = g.HasImage && g.Format != "toml" && random.IntN(3) == 0
	if !g.HasImage {
		g.AMIType = amiTypesOfFormats[g.Format]
	}
	return g
}

// leaveImageToEKS keeps the format of the user data, which may not be the one for that type of image.
func (g *seededGroup) leaveImageToEKS(amiType string) {
	g.Kind = "managed"
	g.AMIType = amiType
	g.HasImage = false
	g.Bootstraps = false
}

var seededMistakes = []func(*seededGroup){
	func(g *seededGroup) { g.Labels["node-role.kubernetes.io/worker"] = "true" },
	func(g *seededGroup) { g.Labels["team"] = "-ml" },
	func(g *seededGroup) { g.Taints = append(g.Taints, seededTaint{Key: "bad", Value: "a/b"}) },
	func(g *seededGroup) { g.Bootstraps = !g.Bootstraps },
	func(g *seededGroup) {
		g.leaveImageToEKS(amiTypesOfFormats[g.Format])
		g.Bootstraps = true
	},
	func(g *seededGroup) { g.Gzip = !g.Gzip },
	func(g *seededGroup) { g.leaveImageToEKS("BOTTLEROCKET_ARM_64") },
	func(g *seededGroup) { g.leaveImageToEKS("AL2023_ARM_64_STANDARD") },
	func(g *seededGroup) { g.MaxPods = -1 },
	func(g *seededGroup) { g.Script = "if true; then\n" },
	func(g *seededGroup) { g.Script = "echo a\r\necho b\r\n" },
	func(g *seededGroup) { g.Script = strings.Repeat("echo a long script\n", 900) },
}

// seededGroups has each mistake in several groups, and as many groups again with none.
func seededGroups() map[string]seededGroup {
	const groupsPerMistake = 3

	groups := map[string]seededGroup{}
	for seed := range groupsPerMistake * len(seededMistakes) {
		groups[fmt.Sprint("valid", seed)] = validGroup(sample.NewRandom(uint64(seed)))

		wrong := validGroup(sample.NewRandom(uint64(1000 + seed)))
		seededMistakes[seed%len(seededMistakes)](&wrong)
		groups[fmt.Sprint("wrong", seed)] = wrong
	}
	return groups
}

// reading is what udgen makes of one group.
type reading struct {
	// Verdicts are its findings, as "severity code".
	Verdicts []string
	Family   userdata.Family
	Target   userdata.Target
	Labels   map[string]string
	Taints   []userdata.Taint
	// UserData is in base64, as the launch template has it. A group with an error has none.
	UserData string
}

func readingsOf(t *testing.T, path string) map[string]reading {
	input := must(nodegroup.Load([]string{path}, nodegroup.Options{Terraform: &nodegroup.TerraformOptions{}}))(t)
	equal(t, "findings about the files of "+path, nil, input.Findings)

	readings := map[string]reading{}
	for _, g := range input.Groups {
		rendered, _ := g.Render() // its findings are among the verdicts
		readings[g.Name] = reading{
			Verdicts: severitiesAndCodes(g.Validate()),
			Family:   g.Config.Family,
			Target:   g.Config.Target,
			Labels:   g.Config.Labels,
			Taints:   g.Config.Taints,
			UserData: rendered.Base64,
		}
	}
	return readings
}

func severitiesAndCodes(findings userdata.Findings) []string {
	var all []string
	for _, f := range findings {
		all = append(all, fmt.Sprint(f.Severity, " ", f.Code))
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// plannedUserData lists that of each launch template in a plan, with no help from udgen's reader.
func plannedUserData(t *testing.T, plan string) []string {
	const filter = `.resource_changes[] | select(.type == "aws_launch_template") | .change.after.user_data`
	return strings.Fields(command(t, "jq", "-r", filter, plan).exits(t, 0))
}

func TestSourceAndPlanGetTheSameVerdicts(t *testing.T) {
	startTofu(t)
	source := t.TempDir()
	check(t, os.CopyFS(source, os.DirFS("testdata/seeded")))

	groups := seededGroups()
	values := must(json.MarshalIndent(map[string]map[string]seededGroup{"groups": groups}, "", " "))(t)
	write(t, source+"/groups.auto.tfvars.json", string(values))
	write(t, source+"/terraform.tfvars", fmt.Sprintf("certificate = %q\n", sample.Cluster().CertificateAuthority))

	plan := planOfFolder(t, source)
	fromSource := readingsOf(t, source)
	equal(t, "readings of the source", readingsOf(t, plan), fromSource)
	equal(t, "groups, with the one of constants.tf", len(groups)+1, len(fromSource))

	planned := plannedUserData(t, plan)
	var verdicts []string
	for name, read := range fromSource {
		verdicts = append(verdicts, read.Verdicts...)

		if read.UserData != "" && !slices.Contains(planned, read.UserData) {
			t.Errorf("the user data of %s is not in the plan: %s", name, read.UserData)
		}
		if isValid := strings.Contains(name, `["valid`); isValid && read.UserData == "" {
			t.Errorf("%s is valid, but has no user data, and the findings %q", name, read.Verdicts)
		}
	}

	// Two readers that found nothing would agree too.
	says(t, strings.Join(verdicts, "\n"),
		"error bootstrap-called", "error bootstrap-missing", "error format-wrong", "error kubelet-invalid", "error label-invalid",
		"error label-restricted", "error shell-syntax", "error taint-invalid", "error target-unsupported", "error too-large")
}
