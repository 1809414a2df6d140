//go:build linux

package boot_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/conformance/generate"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/testing/sweep"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

var (
	oldest = slices.Min(boot.Minors)
	newest = slices.Max(boot.Minors)
)

// bootGroup boots a group on the version that it names, and checks validate and inspect against the node.
func bootGroup(t *testing.T, config userdata.Config, containerd int, excepted sweep.Exception, files ...string) boot.Result {
	t.Helper()
	minor, _ := kubelet.Minor(config.Cluster.KubernetesVersion)
	minor = cmp.Or(minor, newest)
	config = on(minor, config)
	data, findings := boot.UserData(config)
	node := run(t, boot.Request{Image: boot.Image{Minor: minor, Containerd: containerd}, UserData: data, Files: files})
	agree(t, findings, node, excepted)
	if !node.Joined || findings.Err() != nil {
		return node
	}
	inspected, err := userdata.Inspect(string(data))
	if err != nil {
		t.Fatal(err)
	}
	differences := append(lostInput(config, node), misstatements(inspected, node)...)
	saysIgnored := slices.ContainsFunc(findings, func(f userdata.Finding) bool { return strings.HasSuffix(f.Code, "-ignored") })
	if len(differences) > 0 && !saysIgnored {
		t.Errorf("udgen says %v, and on the node:\n%s", findings, strings.Join(differences, "\n"))
	}
	return node
}

// lostInput lists the group's labels, taints and kubelet settings that are not in effect.
func lostInput(config userdata.Config, node boot.Result) (lost []string) {
	for key, value := range config.Labels {
		withheld := config.Target == userdata.Karpenter && kubelet.IsKubernetesLabel(key)
		if actual, set := node.Labels[key]; (!set || actual != value) && !withheld {
			lost = append(lost, "the label "+key+" is lost")
		}
	}
	for _, taint := range lo.Without(slices.Concat(config.Taints, config.StartupTaints), node.Taints...) {
		lost = append(lost, "the taint "+taint.String()+" is lost")
	}
	return append(lost, otherSettings("kubelet", plain(config.Kubelet), node.Config)...)
}

// misstatements lists where inspect and the node differ.
func misstatements(inspected userdata.Node, node boot.Result) (found []string) {
	differ := func(what string, said, actual any) {
		if fmt.Sprint(said) != fmt.Sprint(actual) {
			found = append(found, fmt.Sprintf("inspect says %s %v, and the node has %v", what, said, actual))
		}
	}
	differ("the labels", inspected.Labels, lo.OmitBy(node.Labels, func(key, _ string) bool {
		return !lo.HasKey(inspected.Labels, key) &&
			slices.Contains([]string{"hostname", "os", "arch"}, strings.TrimPrefix(strings.TrimPrefix(key, "beta."), "kubernetes.io/"))
	}))
	differ("the taints", inspected.Taints, node.Taints)
	differ("the DNS address", inspected.Cluster.DNS, node.Config[kubelet.ClusterDNS])
	// The part that installs the postBootstrap scripts is udgen's own, so inspect leaves it out.
	before := lo.FilterMap(inspected.Scripts, func(s userdata.Script, _ int) (string, bool) {
		return s.Name, s.Stage == userdata.BeforeBootstrap
	})
	hasPost := len(before) < len(inspected.Scripts)
	differ("the scripts", before, lo.Filter(node.Scripts, func(name string, _ int) bool {
		return !hasPost || slices.Contains(before, name)
	}))
	return append(found, otherSettings("inspect's kubelet", plain(inspected.Kubelet), node.Config)...)
}

// plain gives settings the Go types of decoded JSON.
func plain(settings userdata.Kubelet) (decoded map[string]any) {
	encoded, _ := json.Marshal(settings)
	_ = json.Unmarshal(encoded, &decoded) // it was just encoded
	return decoded
}

// otherSettings lists the leaves of want that /configz spells with another meaning. That leaves zeros out.
func otherSettings(path string, want, actual any) (found []string) {
	if entries, isMap := want.(map[string]any); isMap {
		actualEntries, _ := actual.(map[string]any)
		for key, value := range entries {
			found = append(found, otherSettings(path+"."+key, value, actualEntries[key])...)
		}
		return found
	}
	spell := func(value any) string {
		if duration, err := time.ParseDuration(fmt.Sprint(value)); err == nil {
			return duration.String()
		}
		return fmt.Sprint(value)
	}
	isLeftOut := actual == nil && slices.Contains([]string{"", "0s", "false", "[]"}, spell(want))
	if spell(want) != spell(actual) && !isLeftOut {
		found = append(found, fmt.Sprintf("%s is %v, and the node has %v", path, want, actual))
	}
	return found
}

func TestGoldenFilesAndExamples(t *testing.T) {
	groups, err := sample.GoldenGroups()
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{
		"al2023", "karpenter", "terraform/asg/nodes.yaml", "terraform/eks-module/nodes.yaml", "terraform/managed/nodes.yaml",
	} {
		input, err := nodegroup.Load([]string{filepath.Join(sample.Root(), "examples", folder)}, nodegroup.Options{})
		if err != nil {
			t.Fatal(err)
		}
		groups = append(groups, input.Groups...)
	}
	groups = lo.Filter(groups, func(group *nodegroup.Group, _ int) bool { return group.Config.Family == userdata.AL2023 })
	if len(groups) < 15 {
		t.Fatalf("only %d groups", len(groups))
	}
	for _, group := range groups {
		for _, compression := range []userdata.Compression{userdata.CompressNever, userdata.CompressAlways} {
			config := group.Config
			config.Compression = compression
			if compression == userdata.CompressAlways && !slices.Contains([]userdata.Target{"", userdata.SelfManaged}, config.Target) {
				continue // Karpenter and EKS take plain text
			}
			t.Run(fmt.Sprint(group.ID(), "/", compression), func(t *testing.T) {
				t.Parallel()
				if config.Target == userdata.EKSFragment {
					bootFragment(t, config)
				} else if node := bootGroup(t, config, 2, sweep.Exception{}); !node.Joined {
					t.Errorf("%s failed:\n%s", node.Failure, node.Log)
				}
			})
		}
	}
}

// bootFragment puts a NodeConfig with the cluster's details before a fragment, as EKS does.
func bootFragment(t *testing.T, config userdata.Config) {
	config = on(newest, config)
	fragment := expect.Rendered(t, config).Text
	cluster := string(boot.Unchecked(userdata.Config{Cluster: config.Cluster}))
	_, part, _ := strings.Cut(strings.TrimSuffix(cluster, "\n--unchecked--\n"), "\n--unchecked\n")
	data := strings.Replace(fragment, "--//\n", "--//\n"+part+"\n--//\n", 1)
	node := run(t, boot.Request{Image: boot.Image{Minor: newest, Containerd: 2}, UserData: []byte(data)})
	if !node.Joined {
		t.Fatalf("%s failed:\n%s", node.Failure, node.Log)
	}
	expect.Equal(t, "differences", nil, append(lostInput(config, node), misstatements(expect.Inspected(t, data), node)...))
}

var caseExceptions = map[string]sweep.Exception{
	"containerd with a missing snapshotter": {Warning: "depends-on-node", Reason: "An image may have the snapshotter."},
	"containerd in the new schema": {Warning: "depends-on-node",
		Reason: "The images for 1.33 and earlier have had both versions of containerd."},
	"containerd with a bad duration":      {Refused: true, Reason: "The images have containerd 1.7 or 2, and 1.6 ignores the key."},
	"containerd with a short plugin name": {Warning: "containerd-unknown", Reason: "Only containerd 1 refuses it."},
}

func TestCases(t *testing.T) {
	for _, c := range sample.NodeCases() {
		name, isBootable := strings.CutSuffix(c.Name, "/AL2023")
		if !isBootable {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if node := bootGroup(t, c.Config, 2, caseExceptions[name]); name == "zero pods" {
				expect.Equal(t, "pods", "110", node.Pods)
			}
		})
		if strings.HasPrefix(name, "containerd") {
			t.Run(name+"/containerd 1", func(t *testing.T) {
				t.Parallel()
				config := c.Config
				config.Cluster.KubernetesVersion = "1.32"
				bootGroup(t, config, 1, caseExceptions[name])
			})
		}
	}
}

func TestRandomGroups(t *testing.T) {
	for seed := range 72 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			random := sample.NewRandom(uint64(seed))
			config := random.Config(userdata.AL2023)
			config.Cluster.KubernetesVersion = fmt.Sprint("1.", boot.Minors[seed%len(boot.Minors)])
			config.Compression = sample.Pick(random, userdata.CompressNever, userdata.CompressAlways)
			for _, field := range []string{"kubeReserved", "systemReserved"} {
				if _, set := config.Kubelet[field]; set { // to amounts that any host has
					config.Kubelet[field] = map[string]string{"cpu": sample.Pick(random, "100m", "0.2"), "memory": "200Mi"}
				}
			}
			before, after := random.Scripts(&config)
			node := bootGroup(t, config, 2, sweep.Exception{})
			if !node.Joined {
				t.Fatalf("%s failed:\n%s", node.Failure, node.Log)
			}
			tag := regexp.MustCompile(`script-\d+\.`)
			inspected := expect.Inspected(t, expect.Rendered(t, config).Text)
			said := strings.Join(append(expect.Scripts(inspected, userdata.BeforeBootstrap),
				expect.Scripts(inspected, userdata.AfterBootstrap)...), "")
			expect.Equal(t, "order", tag.FindAllString(said, -1), tag.FindAllString(node.Output, -1))
			expect.Equal(t, "scripts that ran", len(before)+len(after), len(tag.FindAllString(node.Output, -1)))
		})
	}
}

func TestEditsSurvivePostBootstrap(t *testing.T) {
	const edited = "/etc/kubernetes/kubelet/config.json"
	config := userdata.Config{
		UserData:      sample.Documents("#!/bin/sh\nsed -i s/cluster.local/edited.example/ " + edited + "\n"),
		PostBootstrap: sample.Documents("#!/bin/sh\necho after the bootstrap\n"),
	}
	node := bootGroup(t, config, 2, sweep.Exception{}, edited)
	if node.Config["clusterDomain"] != "edited.example" || !strings.Contains(node.Files[edited], "edited.example") ||
		!strings.Contains(node.Output, "after the bootstrap") {
		t.Errorf("the domain is %v, after the output:\n%s", node.Config["clusterDomain"], node.Output)
	}
}

func TestInspectDerivesTheDNSAddressAsNodeadmDoes(t *testing.T) {
	data := boot.Unchecked(on(newest, userdata.Config{Cluster: userdata.Cluster{ServiceCIDR: "10.100.0.64/26"}}))
	node := run(t, boot.Request{Image: boot.Image{Minor: newest, Containerd: 2}, UserData: data})
	expect.Equal(t, "differences", nil, misstatements(expect.Inspected(t, string(data)), node))
}

func TestGeneratedTablesAreCurrent(t *testing.T) {
	tables, err := generate.All(pool, boot.Minors)
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range tables {
		if manual.Read(t, table.Path) != table.Content {
			t.Errorf("%s is out of date: run make generate", table.Path)
		}
	}
}
