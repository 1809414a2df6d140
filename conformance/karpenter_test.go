package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"sigs.k8s.io/yaml"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// karpenterFile is a path in Karpenter's module, which is read where Go keeps it.
func karpenterFile(t *testing.T, path string) string {
	return filepath.Join(strings.TrimSpace(command(t, "go", "list", "-m", "-f", "{{.Dir}}",
		"github.com/aws/karpenter-provider-aws").in(".").exits(t, 0)), path)
}

var (
	serviceCIDR = regexp.MustCompile(` \\\n--service-ipv[46]-cidr '[^']*'| -ServiceCIDR '[^']*'`)
	mapFlag     = regexp.MustCompile(`(--(?:kube-reserved|system-reserved|eviction-[a-z-]+)=")([^"]*)`)
)

// withoutIntended takes the intended differences out of a text.
func withoutIntended(t *testing.T, family userdata.Family, text string) any {
	switch family {
	case userdata.Bottlerocket:
		var document map[string]any
		check(t, toml.Unmarshal([]byte(text), &document))
		return withoutEmptyStanzas(document)
	case userdata.AL2023:
		var parts []any
		for _, part := range strictParts(t, text) {
			var content any = string(part.Content)
			if part.Type == nodeConfigType {
				check(t, yaml.Unmarshal(part.Content, &content))
			}
			parts = append(parts, part.Type, withoutEmptyStanzas(content))
		}
		return parts
	}
	// udgen passes the service CIDR on, where Karpenter leaves the node to guess it.
	text = serviceCIDR.ReplaceAllString(text, "")
	// udgen sorts maps, which Karpenter writes in a new order each time.
	return mapFlag.ReplaceAllStringFunc(text, func(flag string) string {
		match := mapFlag.FindStringSubmatch(flag)
		return match[1] + strings.Join(slices.Sorted(strings.SplitSeq(match[2], ",")), ",")
	})
}

// withoutEmptyStanzas drops what udgen does not write, such as containerd: {}.
func withoutEmptyStanzas(value any) any {
	if stanza, isMap := value.(map[string]any); isMap {
		maps.DeleteFunc(stanza, func(_ string, child any) bool {
			inner, isMap := withoutEmptyStanzas(child).(map[string]any)
			return isMap && len(inner) == 0
		})
	}
	return value
}

func TestKarpentersGoldenFiles(t *testing.T) {
	folder, ca := karpenterFile(t, "pkg/providers/launchtemplate/testdata"), sample.Cluster().CertificateAuthority
	unread := must(filepath.Glob(filepath.Join(folder, "*.golden")))(t)
	read := func(name string, slots ...any) string {
		path := filepath.Join(folder, name+".golden")
		unread = slices.DeleteFunc(unread, func(other string) bool { return other == path })
		// Invalid values get valid ones, on both sides.
		content := strings.NewReplacer("Y2EtYnVuZGxlCg==", ca, ": cluster-ca", ": "+ca, "me:Schedule",
			"me:NoSchedule").Replace(string(must(os.ReadFile(path))(t)))
		return fmt.Sprintf(content, slots[:strings.Count(content, "%s")]...)
	}
	for _, c := range []struct {
		family        userdata.Family
		input, output string
	}{
		{userdata.AL2, "", "al2_userdata_unmerged"},
		{userdata.AL2, "al2_userdata_input", "al2_userdata_merged"},
		{userdata.AL2, "al2_userdata_content_type_first_input", "al2_userdata_merged"},
		{userdata.AL2, "al2_no_mime_userdata_input", "al2_userdata_merged"},
		{userdata.AL2023, "", "al2023_userdata_unmerged"},
		{userdata.AL2023, "al2023_mime_userdata_input", "al2023_mime_userdata_merged"},
		{userdata.AL2023, "al2023_shell_userdata_input", "al2023_shell_userdata_merged"},
		{userdata.AL2023, "al2023_yaml_userdata_input", "al2023_yaml_userdata_merged"},
		{userdata.Bottlerocket, "", "br_userdata_unmerged"},
		{userdata.Bottlerocket, "br_userdata_input", "br_userdata_merged"},
		{userdata.Windows2022, "", "windows_userdata_unmerged"},
		{userdata.Windows2022, "windows_userdata_input", "windows_userdata_merged"},
	} {
		t.Run(c.input+">"+c.output, func(t *testing.T) {
			want := read(c.output, "class", "karpenter.sh/nodepool", "pool")
			config := forKarpenter(userdata.Config{
				Family: c.family,
				Cluster: userdata.Cluster{
					Name: "test-cluster", Endpoint: "https://test-cluster", CertificateAuthority: ca, DNS: []string{"10.0.100.10"},
				},
				Labels: map[string]string{
					"karpenter.k8s.aws/ec2nodeclass": "class", "karpenter.sh/nodepool": "pool", "testing/cluster": "unspecified",
					"karpenter.sh/capacity-type": map[bool]string{false: "on-demand", true: "spot"}[c.family.IsWindows()],
				},
			})
			if c.input != "" {
				config.UserData = sample.Documents(read(c.input, "karpenter.sh/nodepool"))
			}
			if c.family == userdata.AL2023 {
				config.Cluster.ServiceCIDR = "10.100.0.0/16"
			}
			if strings.Contains(want, "foo = ") {
				config.Taints, config.StartupTaints = sample.Taints("foo=bar:NoExecute"), sample.Taints("baz=bin:NoExecute")
			}
			// Karpenter's own test ignores line breaks, so the bytes come from Karpenter itself.
			file := want
			want = must(peerText(t, config))(t)
			equal(t, "the golden file", strings.ReplaceAll(file, "\n", ""), strings.ReplaceAll(want, "\n", ""))
			if c.input == "br_userdata_input" {
				// udgen keeps three things of the user's that Karpenter drops: two unknown keys and a taint.
				want = strings.NewReplacer("[settings.kubernetes]\n",
					"[settings.kubernetes]\nunknown-setting = 'unknown'\nlabels.replace = 'me'\n",
					"node-taints]\n", "node-taints]\nreplace = ['me:NoSchedule']\n").Replace(want)
			}
			got := must(userdata.Render(config))(t).Text
			if c.family == userdata.AL2 || c.family.IsWindows() {
				equal(t, "bytes", want, got)
			} else {
				equal(t, "parsed", withoutIntended(t, c.family, want), withoutIntended(t, c.family, got))
			}
		})
	}
	equal(t, "golden files not compared", nil, unread)
}

func TestRandomConfigurationsMatchKarpenter(t *testing.T) {
	for _, family := range sample.Families {
		t.Run(string(family), func(t *testing.T) {
			for seed := range uint64(1000) {
				config := forKarpenter(sample.NewRandom(seed).Config(family))
				theirs, ours := must(peerText(t, config))(t), must(userdata.Render(config))(t).Text
				equal(t, "text", withoutIntended(t, family, theirs), withoutIntended(t, family, ours))
				node := must(userdata.Inspect(theirs))(t)
				equal(t, "errors in Karpenter's output", nil, node.Findings.Err())
				equal(t, "what Inspect reads", registration(t, ours), registration(t, theirs))
				if t.Failed() {
					t.Fatalf("seed %d", seed)
				}
			}
		})
	}
}

// registration is what kubelet gets from some user data, as text.
func registration(t *testing.T, text string) string {
	node := must(userdata.Inspect(text))(t)
	slices.SortFunc(node.Taints, func(a, b userdata.Taint) int { return strings.Compare(a.String(), b.String()) })
	c := node.Cluster
	return fmt.Sprintln(node.Family, c.Name, c.Endpoint, c.CertificateAuthority, c.DNS, node.Labels, node.Taints, node.InstanceStore,
		string(must(json.Marshal(node.Kubelet))(t)))
}

func TestKarpentersExamples(t *testing.T) {
	realFaults := map[string]string{
		"custom-family.yaml":            "bootstrap.sh ignores --kubelet-extra-args=",
		"custom-family-with-alias.yaml": "a MIME archive, which Bottlerocket does not read",
	}
	paths := must(filepath.Glob(karpenterFile(t, "examples/v1/*.yaml")))(t)
	if len(paths) < 20 {
		t.Fatalf("only %d examples", len(paths))
	}
	for _, path := range paths {
		input := must(nodegroup.Load([]string{path}, nodegroup.Options{
			Override: func(g *nodegroup.Group) { g.Config.AllowPlaceholders = true },
		}))(t)
		for _, group := range input.Groups {
			_, err := group.Render()
			if fault, faulty := realFaults[filepath.Base(path)]; faulty != (err != nil) ||
				(faulty && !strings.Contains(err.Error(), fault)) {
				t.Errorf("%s: %v", filepath.Base(path), err)
			}
		}
	}
}
