package launchtemplate

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// refuseHoles keeps a value that is not known out of AWS. The other checks let a hole pass, so this one looks everywhere.
func (b *builder) refuseHoles() {
	refuseHolesIn(&b.Report, at(), asJSON(b.Spec))

	// The kubelet settings may be any Go value, and checkConfig refuses those that cannot be read.
	if settings, err := tree.FromValue(map[string]any(b.Config.Kubelet)); err == nil {
		refuseHolesIn(&b.Report, finding.Setting("kubelet"), settings.Inline())
	}

	rest := b.Config
	rest.Kubelet = nil
	refuseHolesIn(&b.Report, finding.Place{}, asJSON(rest), b.Group, b.TemplateName, lo.FromPtr(b.launching).ClientToken)
}

// asJSON is for plain data, which always encodes.
func asJSON[T Spec | userdata.Config](data T) string {
	encoded, _ := json.Marshal(data)
	return string(encoded)
}

func refuseHolesIn(r *finding.Report, place finding.Place, values ...string) {
	for _, name := range lo.Uniq(text.HoleNames(strings.Join(values, " "))) {
		r.Errorf(place, finding.TemplateUnexpanded, "${%s} has no value, so udgen will not send this to AWS", name).
			Hint("pass --var %s=VALUE", name)
	}
}

// holeError is nil if none of the values has a hole.
func holeError(place finding.Place, values ...string) error {
	var r finding.Report
	refuseHolesIn(&r, place, values...)
	return present.Findings(&r).Err()
}

// refuseUnexpanded finds a ${VAR} in the fields that take any text.
func (b *builder) refuseUnexpanded() {
	used := b.Spec
	if b.launching == nil { // only a fleet has these
		used.Subnets = nil
		used.Zones = nil
		used.ExcludedZones = nil
		used.Context = ""
	}

	documents, _ := tree.ParseYAML(new(finding.Report), finding.Place{}, asJSON(used), tree.Dialect{})
	b.refuseUnexpandedIn(at(), documents[0])
}

func (b *builder) refuseUnexpandedIn(place finding.Place, field *tree.Node) {
	if finding.TemplateTool(field.Key+field.Text) != "" && !b.isRefusedAsUnexpanded(place.Path) {
		// The report sees the template's marker in these values, and makes the finding template-unexpanded.
		b.Errorf(place, finding.LaunchInvalid, "%s is %q", place, field.Text)
	}

	for i, child := range field.Children {
		b.refuseUnexpandedIn(place.Child(cmp.Or(child.Key, strconv.Itoa(i))), child)
	}
}

// isRefusedAsUnexpanded also looks one step up, as Spec.Check reports a selector's id, name or alias at the selector.
func (b *builder) isRefusedAsUnexpanded(path []string) bool {
	parent := path[:len(path)-1]
	return slices.ContainsFunc(b.fromOthers, func(f userdata.Finding) bool {
		isHere := slices.Equal(f.Path, path) || slices.Equal(f.Path, parent)
		return isHere && f.Code == finding.TemplateUnexpanded
	})
}
