// Package sweep holds what the sweep of the real kubelets shares with its replay:
// the cases, the recorded verdicts, and what counts as agreeing with one.
package sweep

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// ImageRelease is the release of the image on which the verdicts are recorded.
const ImageRelease = "v20251001"

// Form is how the settings of a case reach kubelet.
type Form string

// The forms. AsConfig is what udgen writes for AL2023, and AsFlags what it writes for AL2.
const (
	AsConfig Form = "config"
	AsFlags  Form = "flags"
)

// Case is one start of one kubelet.
type Case struct {
	Minor int
	Form  Form
	// Input is kubelet settings as flow-style YAML without the braces, and then any flags.
	Input string
}

func (c Case) String() string { return fmt.Sprintf("1.%d/%s/%s", c.Minor, c.Form, c.Input) }

// Config is the case as a group of nodes in a cluster.
func (c Case) Config(cluster userdata.Cluster) (userdata.Config, error) {
	config := userdata.Config{Family: userdata.AL2023, Cluster: cluster, ImageRelease: ImageRelease}
	config.Cluster.KubernetesVersion = fmt.Sprint("1.", c.Minor)
	if c.Form == AsFlags {
		config.Family = userdata.AL2
	}

	fields, flags, hasFlags := strings.Cut(" "+c.Input, " --")
	if hasFlags {
		config.KubeletFlags = strings.Fields("--" + flags)
	}

	err := yaml.Unmarshal([]byte("{"+fields+"}"), &config.Kubelet)
	return config, err
}

// Exception is a case in which the node's verdict cannot be known before launch.
type Exception struct {
	// Warning is the code of the warning or note that udgen gives in place of an error.
	Warning string
	// Refused is set if udgen gives an error although the node joins, because the input is then not in effect.
	Refused bool
	// Varies is set if the verdict may differ from one host or one run to the next.
	Varies bool
	Reason string
}

// Exceptions maps the input of a case to its exception.
func Exceptions() (map[string]Exception, error) {
	content, err := os.ReadFile(filepath.Join(sample.Root(), "conformance/boot/testdata/exceptions.yaml"))
	if err != nil {
		return nil, err
	}

	var groups []struct {
		Exception `yaml:",inline"`
		Cases     []string
	}
	if err := yaml.Unmarshal(content, &groups); err != nil {
		return nil, err
	}

	exceptions := map[string]Exception{}
	for _, group := range groups {
		for _, input := range group.Cases {
			exceptions[input] = group.Exception
		}
	}
	return exceptions, nil
}

// Disagreement is nil if udgen gives an error exactly when the node does not join, or the exception allows otherwise.
func Disagreement(findings userdata.Findings, joined bool, allowed Exception) error {
	refusal := findings.Err()
	if joined {
		if refusal != nil && !allowed.Refused {
			return fmt.Errorf("FALSE ERROR: the node joined, and udgen says: %w", refusal)
		}
		return nil
	}

	warned := slices.ContainsFunc(findings, func(f userdata.Finding) bool { return f.Code == allowed.Warning })
	if refusal == nil && !warned {
		return fmt.Errorf("MISS: the node did not join, and udgen says: %s", findings.Error())
	}
	return nil
}
