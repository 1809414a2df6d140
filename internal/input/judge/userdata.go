package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

func (j judge) checkUserData() (userdata.Node, userdata.Result) {
	if j.Template == nil {
		return userdata.Node{}, userdata.Result{}
	}

	// If there is none, the image is what would need some.
	value := cmp.Or(j.Template.Get("user_data"), attribute.New("", cmp.Or(j.Template.Get("image_id"), j.Template.Attributes).KeyAt))
	source := sourceOf(value)
	inUserData := func(at finding.Place) finding.Place {
		if at.Source == nil {
			return value.KeyAt
		}
		at.Source = source
		return at
	}
	r := j.Within(finding.Context{Place: inUserData, Severity: j.allowAL2sScripts, Routine: holesInCluster(value, j.host)})

	host := j.host
	host.ImageRelease = j.releaseVersion().Release(family.Of(host.Family))

	// A variable that may leave the image out decides who must bootstrap the node, so the target is that same hole.
	if image := j.Template.Get("image_id"); j.Managed != nil && MayBeUnset(image) {
		host.Target = userdata.Target(image.Text)
	}

	node, _ := checks.UserData.Inspect(r, source, value.Text, host)
	checks.UserData.CompareClusters(r, finding.Error, node.Cluster, j.clusterNamed(node.Cluster.Name))

	data, isBase64 := packing.FromBase64(value.Text)
	switch {
	case value.Text == "" || value.IsUnknown():
		data = value.Text
	case !isBase64 || text.HasHole(value.Text):
		data = value.Text
		j.Errorf(value.KeyAt, finding.Encoding, "EC2 takes a launch template's %s only in base64", j.spell("user_data")).
			Hint("wrap it in %s", j.spell(PhraseBase64))
	case packing.IsGzip(data) && j.host.Target == userdata.EKSFragment:
		j.Warnf(value.KeyAt, finding.TargetUnsupported, "this user data is gzipped, so EKS may not be able to add its bootstrap to it").
			Hint("%s", j.spell(PhraseNoGzip))
	}
	return node, userdata.Result{Text: node.Text, Data: data, Base64: value.Text}
}

// allowAL2sScripts is for the scripts with no #! that terraform-aws-modules/eks has in its examples. AL2's cloud-init may run them.
func (j judge) allowAL2sScripts(usual finding.Severity, code finding.Code, _ finding.Place) finding.Severity {
	if code == finding.ShebangMissing && usual == finding.Error && !family.Of(j.host.Family).HasNodeadm {
		return finding.Warning
	}
	return usual
}

// clusterNamed is what to compare user data with. That of a lone template may be for another cluster than the input's.
func (j judge) clusterNamed(name string) userdata.Cluster {
	if j.Managed == nil && name != j.Cluster.Name {
		return userdata.Cluster{}
	}
	return j.Cluster
}

// sourceOf is where the lines of some user data were written, as far as that is known.
func sourceOf(value *attribute.Value) *finding.Source {
	_, isBase64 := packing.FromBase64(value.Text)

	switch {
	case value.At.Source.Traced == nil: // a plan has no lines
		source := *value.At.Source
		source.IsSensitive = value.IsSensitive
		return &source
	case value.Plain != nil:
		return &finding.Source{Traced: value.Plain}
	case value.Traced != nil && (!isBase64 || text.HasHole(value.Text)):
		return &finding.Source{Traced: value.Traced}
	default:
		return &finding.Source{Traced: text.Assemble(attribute.PieceAt(value.At, "\n"))}
	}
}

// holesInCluster names those in the cluster's details, which no source can know.
func holesInCluster(value *attribute.Value, host userdata.Host) []string {
	if value.Plain == nil || !text.HasHole(value.Plain.String()) {
		return nil
	}

	node, _ := userdata.InspectOn(value.Text, userdata.Host{Family: host.Family})
	c := node.Cluster
	details := slices.Concat(c.DNS, []string{c.Name, c.Endpoint, c.CertificateAuthority, c.ServiceCIDR})
	return text.HoleNames(strings.Join(details, " "))
}
