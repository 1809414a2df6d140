package expect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Files are the contents of a directory, by path.
type Files map[string]string

// Load reads the directory as validate does: a variable needs no value, and a group needs no details of its cluster.
func (files Files) Load() nodegroup.Input { return files.LoadWith(nodegroup.Options{}, ".") }

// LoadWith is Load for some paths, and with more options.
func (files Files) LoadWith(options nodegroup.Options, paths ...string) nodegroup.Input {
	directory := fstest.MapFS{}
	for path, content := range files {
		directory[path] = &fstest.MapFile{Data: []byte(content)}
	}

	options.FS = directory
	options.AllowVariables = true
	input, _ := nodegroup.Load(paths, options) // the error is among its findings

	for _, g := range input.Groups {
		(*group.Group)(g).AllowPlaceholders(group.IgnorePlaceholders)
	}
	return input
}

// Validate is a check for [Rules].
func (files Files) Validate() userdata.Findings { return files.Load().Validate() }

// InputName is that of the file that [Input] reads.
const InputName = "in.yaml"

// Input reads one file that was given by its name.
func Input(content string) nodegroup.Input {
	return Files{InputName: content}.LoadWith(nodegroup.Options{}, InputName)
}

// Validate is a check of one file for [Rules].
func Validate(content string) userdata.Findings { return Input(content).Validate() }

// Group reads a file that must hold one group.
func Group(t *testing.T, content string) *nodegroup.Group {
	t.Helper()
	input := Input(content)
	if len(input.Groups) != 1 {
		t.Fatalf("there are %d groups, with the findings %v, in:\n%s", len(input.Groups), input.Findings, content)
	}
	return input.Groups[0]
}

// LeftBehind is a check for [Rules]: what convert says of the groups of one file.
func LeftBehind(content string) (all userdata.Findings) {
	for _, g := range Input(content).Groups {
		all = append(all, g.LeftBehind()...)
	}
	return all
}

// AtLaunch is a check for [Rules]: what the EC2 commands say of the groups of one file, before they ask AWS anything.
func AtLaunch(content string) (all userdata.Findings) {
	for _, g := range Input(content).Groups {
		_, findings := g.Request()
		all = append(all, findings...)
	}
	return all
}

// Rollout asks a group's own tool what a change does to running nodes. onNode is what diff has found to differ on them.
func Rollout(t *testing.T, before, after string, onNode change.Set) change.Outcome {
	t.Helper()
	old, now := (*group.Group)(Group(t, before)), (*group.Group)(Group(t, after))
	return now.Source().Rollout().Judge(old, now, onNode)
}

// faultMark ends the line of a file that is wrong on purpose.
const faultMark = "# wrong"

// valueOfLine matches the value in "key: value" and in "- value".
var valueOfLine = regexp.MustCompile(`^\s*(?:(?:- )?[\w./-]+: |- )([^\s|].*)$`)

// UnknownValues puts a variable with no value in the place of each value of a YAML file in turn, except on the lines that
// start with one of keep. The file must have one fault, on a line that ends in "# wrong". No variable may hide that fault,
// give another error or warning, or show as the word that stands for it.
func UnknownValues(t *testing.T, content string, keep ...string) {
	t.Helper()
	want, said := Brief(Validate(content))
	if len(want) != 1 {
		t.Fatalf("the file must have one fault, but gives:\n%s", said)
	}

	keep = append(keep, "apiVersion:", "kind:")
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		match := valueOfLine.FindStringSubmatch(line)
		isKept := slices.ContainsFunc(keep, func(start string) bool { return strings.HasPrefix(strings.TrimSpace(line), start) })
		if match == nil || isKept || strings.HasSuffix(line, ":") || strings.HasSuffix(line, faultMark) {
			continue
		}

		changed := slices.Clone(lines)
		changed[i] = strings.TrimSuffix(line, match[1]) + "${NAME}"
		input := Input(strings.Join(changed, "\n"))

		if got, said := Brief(input.Validate()); !slices.Equal(got, want) {
			t.Errorf("with %q on line %d, want %q, got:\n%s", changed[i], i+1, want, said)
		}
		for output := range strings.Lines(allOutputOf(input)) {
			if strings.Contains(output, text.HolePrefix) {
				t.Errorf("with %q on line %d, a hole shows in: %s", changed[i], i+1, output)
			}
		}
	}
}

// allOutputOf is every field of every finding that some command gives for the input, and its groups as convert writes them.
func allOutputOf(input nodegroup.Input) string {
	var output strings.Builder
	findings := input.Validate()
	for _, g := range input.Groups {
		rendered, _ := g.Render()
		_, atLaunch := g.Request()
		findings = slices.Concat(findings, rendered.Findings, atLaunch, g.LeftBehind())

		encoded, _ := g.Encode()
		fmt.Fprintln(&output, g.ID(), g.KarpenterFields(), g.PoolFields(), g.Requirements(), string(encoded))
	}

	for _, f := range findings {
		fmt.Fprintf(&output, "%#v\n", f)
	}
	return output.String()
}

// LoadTerraform is [Files.Load] with Terraform source too.
func (files Files) LoadTerraform() nodegroup.Input {
	return files.LoadWith(nodegroup.Options{Terraform: &nodegroup.TerraformOptions{}}, ".")
}

// ValidateTerraform is a check of one main.tf for [Rules].
func ValidateTerraform(source string) userdata.Findings {
	return Files{"main.tf": source}.LoadTerraform().Validate()
}
