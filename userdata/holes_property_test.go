package userdata_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// withEachHole returns a copy of some JSON for each of its keys and scalars, with a hole in that place.
// The key of the result is the path to the hole. isNamed says that the keys are the user's, and not the fields of a struct.
func withEachHole(path string, value any, isNamed bool) map[string]any {
	copies := map[string]any{}
	switch value := value.(type) {
	case map[string]any:
		for key, child := range value {
			hasNames := isNamed || slices.Contains([]string{"Labels", "Kubelet", "RegistryMirrors", "MetadataLabels"}, key)
			for childPath, changed := range withEachHole(path+"."+key, child, hasNames) {
				other := maps.Clone(value)
				other[key] = changed
				copies[childPath] = other
			}

			if isNamed {
				other := maps.Clone(value)
				delete(other, key)
				other[hole] = child
				copies[path+"."+key+" (key)"] = other
			}
		}
	case []any:
		for i, item := range value {
			for itemPath, changed := range withEachHole(fmt.Sprintf("%s[%d]", path, i), item, isNamed) {
				other := slices.Clone(value)
				other[i] = changed
				copies[itemPath] = other
			}
		}
	case string:
		if !strings.HasSuffix(path, "].Name") { // a document's name is no setting
			copies[path] = hole
		}
	case float64, bool:
		if isNamed {
			copies[path] = hole
		}
	}
	return copies
}

// configsWithOneHole turns each string of a config, and each of its kubelet settings, into a hole.
func configsWithOneHole(t *testing.T, config userdata.Config) map[string]userdata.Config {
	t.Helper()
	var plain any
	recode(t, config, &plain)

	configs := map[string]userdata.Config{}
	for path, changed := range withEachHole("", plain, false) {
		var other userdata.Config
		recode(t, changed, &other)
		for i, document := range other.UserData {
			if document.Content != hole {
				other.UserData[i].Content = config.UserData[i].Content // JSON keeps only UTF-8
			}
		}
		configs[path] = other
	}
	return configs
}

func recode(t *testing.T, from, to any) {
	t.Helper()
	encoded, err := json.Marshal(from)
	if err == nil {
		err = json.Unmarshal(encoded, to)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// everySetting is a valid config that has each setting that its family and target support.
func everySetting(name userdata.Family, target userdata.Target) userdata.Config {
	config := sample.Typical(name)
	config.Target = target
	config.Cluster.KubernetesVersion = "1.32"
	config.Cluster.DNS = []string{"10.100.0.10"}
	config.Labels = map[string]string{"team": "ml"}
	config.StartupTaints = sample.Taints("starting:NoExecute")
	if name != userdata.Bottlerocket {
		config.KubeletFlags = []string{"--node-ip=10.0.0.1"}
	}
	if name == userdata.AL2 {
		config.BootstrapArgs = []string{"--containerd-config-file", "/etc/mine.toml"}
	}
	if !name.IsWindows() {
		config.InstanceStore = userdata.RAID0
	}
	return withSetup(config)
}

func TestAHoleAddsNoErrorOrWarning(t *testing.T) {
	configs := map[string]userdata.Config{}
	for _, c := range sample.Cases() {
		if c.Accepted() {
			configs[c.Name] = c.Config
		}
	}
	for _, name := range sample.Families {
		configs["every setting/"+string(name)] = everySetting(name, userdata.SelfManaged)
		configs["fragment/"+string(name)] = userdata.Config{Family: name, Target: userdata.EKSFragment}
	}

	for name, config := range configs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before, _ := expect.Brief(expect.Rendered(t, config).Findings)

			for path, changed := range configsWithOneHole(t, config) {
				findings := userdata.Validate(changed)
				after, said := expect.Brief(findings)
				if slices.ContainsFunc(after, func(brief string) bool { return !slices.Contains(before, brief) }) {
					t.Errorf("a hole in %s gives:\n%s", path, said)
				}
				if notes := unchecked(findings); len(notes) != 1 {
					t.Errorf("a hole in %s is noted at %q", path, notes)
				}
			}
		})
	}
}
