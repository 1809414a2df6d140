package karpenter_test

import (
	"os"
	"slices"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/catalog/karpenterversion"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/karpenter"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/crdverdicts"
	"github.com/udgen/udgen/userdata"
)

func TestAdmissionAgreesWithTheRecordedAPIServer(t *testing.T) {
	for version := karpenterversion.Oldest; version <= karpenterversion.NewestWithCRDs; version++ {
		t.Run(version.String(), func(t *testing.T) {
			t.Parallel()
			replayRecord(t, version)
		})
	}
}

func replayRecord(t *testing.T, version karpenterversion.Version) {
	content, err := os.ReadFile(crdverdicts.Path(version))
	if err != nil {
		t.Fatal(err)
	}

	var record crdverdicts.Record
	if err := yaml.Unmarshal(content, &record); err != nil {
		t.Fatal(err)
	}

	var accepted, refused int
	for _, manifest := range record.Manifests {
		base := crdverdicts.Parse(manifest.Base)
		for path, verdicts := range manifest.Edits {
			replayVerdicts(t, version, base, path, verdicts)
			accepted += len(verdicts.Accepted)
			refused += len(verdicts.Refused)
		}
	}

	if total := accepted + refused; total == 0 || min(accepted, refused) < total/4 {
		t.Errorf("%d accepted and %d refused edits are too one-sided to prove much", accepted, refused)
	}
}

// admit returns the findings that have one of some codes.
func admit(version karpenterversion.Version, manifest *tree.Node, codes ...finding.Code) userdata.Findings {
	admission := karpenter.Admission{Version: version}
	admission.Admit(finding.Place{}, manifest)

	var r finding.Report
	admission.Report(&r, false)
	return slices.DeleteFunc(present.Findings(&r), func(f userdata.Finding) bool { return !slices.Contains(codes, f.Code) })
}

// The verdicts are from an API server that drops unknown fields, and has no controller.
func replayVerdicts(t *testing.T, version karpenterversion.Version, base *tree.Node, path string, verdicts crdverdicts.Verdicts) {
	name := base.Get("metadata", "name").String()

	for _, edit := range verdicts.Accepted {
		manifest := crdverdicts.Apply(base, path, edit)
		if err := admit(version, manifest, finding.ManifestRefused).Err(); err != nil {
			t.Errorf("%s, %s, %s: the API server accepts this, but udgen says: %v", name, path, edit, err)
		}

		isReady := admit(version, manifest, finding.KubeletInvalid, finding.FieldUnknown).Err() == nil
		if err := admit(karpenterversion.None, manifest, finding.ManifestRefused).Err(); err != nil && isReady {
			t.Errorf("%s, %s, %s: this version accepts this, but with none udgen says: %v", name, path, edit, err)
		}
	}

	for _, edit := range verdicts.Refused {
		manifest := crdverdicts.Apply(base, path, edit)
		if admit(version, manifest, finding.ManifestRefused).Err() == nil {
			t.Errorf("%s, %s, %s: the API server refuses this, but udgen does not", name, path, edit)
		}
		if len(admit(karpenterversion.None, manifest, finding.ManifestRefused, finding.KubeletInvalid)) == 0 {
			t.Errorf("%s, %s, %s: this version refuses this, but with none udgen does not even warn", name, path, edit)
		}
	}
}
