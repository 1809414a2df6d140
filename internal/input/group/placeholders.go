package group

import "github.com/udgen/udgen/internal/finding"

// Placeholders says what a command makes of user data whose cluster details are placeholders.
type Placeholders uint8

const (
	// WarnOfPlaceholders is for user data that a person reads.
	WarnOfPlaceholders Placeholders = iota
	// RefusePlaceholders is for user data that a node may get.
	RefusePlaceholders
	// NotePlaceholders is for the commands whose output no node gets.
	NotePlaceholders
	// IgnorePlaceholders is for those that do not show the cluster's details at all.
	IgnorePlaceholders
)

const howToGiveDetails = "give the details in the cluster section or its flags (--cluster-endpoint, --cluster-ca, --service-cidr), " +
	"pass the output of aws eks describe-cluster with -f, or use --discover"

// AllowPlaceholders lets the group be rendered without its cluster's details.
func (g *Group) AllowPlaceholders(policy Placeholders) {
	g.Config.AllowPlaceholders = true
	g.placeholders = policy
}

func (p Placeholders) context() finding.Context {
	return finding.Context{Severity: p.severity, Hint: p.hint}
}

func (p Placeholders) severity(usual finding.Severity, code finding.Code, _ finding.Place) finding.Severity {
	switch {
	case code != finding.ClusterPlaceholder || p == WarnOfPlaceholders:
		return usual
	case p == RefusePlaceholders:
		return finding.Error
	case p == NotePlaceholders && usual == finding.Note: // they are in the user's own data
		return usual
	default:
		return finding.Silent
	}
}

func (p Placeholders) hint(code finding.Code) string {
	if code == finding.ClusterPlaceholder && p == RefusePlaceholders {
		return howToGiveDetails + "; or pass --allow-placeholders"
	}
	return ""
}

func (g *Group) notePlaceholders(r *finding.Report) {
	r.Notef(g.PlaceOf("cluster").WithoutExcerpt(), finding.ClusterPlaceholder, "placeholder cluster details are used").
		Hint(howToGiveDetails)
}
