package judge_test

import (
	"fmt"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
)

// pinned is a group with its release on line 2.
func pinned(release, version string, lines ...string) string {
	return nodeGroup(append([]string{fmt.Sprintf("release_version = %q\nversion = %q", release, version)}, lines...)...)
}

func TestReleaseVersions(t *testing.T) {
	const mismatch, windows = "error image-mismatch:2", `ami_type = "WINDOWS_CORE_2022_x86_64"`
	withSwap := func(release string) string {
		return template(userData("[settings.kubernetes]\nmemory-swap-behavior = 'NoSwap'\n")) +
			pinned(release, "1.33", bottlerocket, usesTemplate)
	}

	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "an earlier version's", Wrong: pinned("1.33.5-20251023", "1.34", al2023), Want: mismatch, Says: "starts with 1.34",
			Right: pinned("1.34.1-20251023", "1.34", al2023)},
		{Name: "a later version's", Wrong: pinned("1.34.1-20251023", "1.33"), Want: mismatch, Right: pinned("1.33.5-20251023", "1.33")},
		{Name: "no build", Wrong: pinned("1.34.0-20250904", "1.34"), Want: mismatch, Says: "v20250915",
			Right: pinned("1.34.0-20250915", "1.34")},
		{Name: "no build, on any version", Wrong: pinned("1.32.9-20251217", "${var.a}", al2), Want: mismatch, Says: "v20251209",
			Right: pinned("1.32.9-20251209", "${var.a}", al2)},
		{Name: "Bottlerocket", Wrong: pinned("1.46.0-431fe75a", "1.34", bottlerocket), Want: mismatch, Says: "v1.47",
			Right: pinned("1.47.0", "1.34", bottlerocket)},
		{Name: "a commit of only digits", Wrong: pinned("1.46.0-80378023", "1.34", bottlerocket), Want: mismatch, Says: "v1.47",
			Right: pinned("1.50.0-80378023", "1.34", bottlerocket)},
		{Name: "Windows", Wrong: pinned("1.29-2024.04.09", "1.30", windows), Want: mismatch,
			Right: pinned("1.29-2024.04.09", "1.29", windows)},

		{Name: "another family's", Wrong: pinned("1.33.5-20251023", "1.33", bottlerocket), Want: mismatch, Says: "1.42.0-",
			Right: pinned("1.33.5-20251023", "1.33", "ami_type = var.a")},
		{Name: "with no type", Wrong: pinned("1.50.0-80378023", "1.33", al2023), Want: mismatch, Right: pinned("1.50.0-80378023", "1.33")},
		{Name: "as in an alias", Wrong: pinned("v20251023", "1.33", al2023), Want: "warning image-mismatch:2", Says: "1.33.0-",
			Right: pinned("", "1.33", al2023)},
		{Name: "not known", Wrong: pinned("1.33.5-${var.a}", "1.34", al2023), Want: "note value-unchecked:2",
			Right: pinned("${nonsensitive(data.aws_ssm_parameter.a.value)}", "1.34", al2023)},

		{Name: "the user data is checked for it", Wrong: withSwap("1.41.0-bc3ad241"), Want: "error bottlerocket-invalid:2", Says: "1.42",
			Right: withSwap("1.42.0-5ed15786")},
	})
}

func TestFamiliesWithNoImage(t *testing.T) {
	const windows2025 = `ami_type = "WINDOWS_CORE_2025_x86_64"`
	byPath := func(ofImage, ofCluster string) string {
		return template("image_id = data.aws_ssm_parameter.a.value", bootstrap) +
			fmt.Sprintf("data \"aws_ssm_parameter\" \"a\" { name = %q }\n",
				"/aws/service/eks/optimized-ami/"+ofImage+"/amazon-linux-2/recommended/image_id") +
			fmt.Sprintf("resource \"aws_eks_cluster\" \"a\" {\nname = \"prod\"\nversion = %q\n}\n", ofCluster)
	}

	byName := func(version, owner string) string {
		return template("image_id = data.aws_ami.a.id", bootstrap) +
			fmt.Sprintf("data \"aws_ami\" \"a\" {\nowners = [%q]\nfilter {\nname = \"name\"\nvalues = [%q]\n}\n}\n",
				owner, "amazon-eks-node-"+version+"-v*")
	}

	expect.Rules(t, expect.ValidateTerraform, []rule{
		{Name: "Amazon's AL2", Wrong: byName("1.33", "amazon"), Want: "error family-unsupported:2", Right: byName("1.32", "amazon")},
		{Name: "one's own AL2", Wrong: byName("1.33", "self"), Want: "warning family-unsupported:2", Right: byName("1.32", "self")},
		{Name: "Windows 2025", Wrong: nodeGroup(windows2025, `version = "1.34"`), Want: "error family-unsupported:2", Says: "1.35",
			Right: nodeGroup(windows2025, `version = "1.35"`)},
		{Name: "AL2 with a pin", Wrong: pinned("1.32.9-20251209", "1.33", al2), Want: "error family-unsupported:4",
			Right: pinned("1.32.9-20251209", "1.32", al2)},
		{Name: "AL2's path", Wrong: byPath("1.33", "1.33"), Want: "error family-unsupported:2", Right: byPath("1.32", "1.32")},
		{Name: "AL2's last image", Wrong: byPath("1.32", "1.33"), Want: "warning family-unsupported:2", Right: byPath("1.31", "1.32")},
	})
}
