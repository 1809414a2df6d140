package diff

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
)

func TestAListShowsOnlyTheItemsThatChange(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"[a, b]", "[b, c]", "-a, +c"},
		{"[{a: 1, b: [2, 3]}, c]", "[c]", "-{a: 1, b: [2, 3]}"},
		{"[a, b]", "[b, a]", "[a, b] -> [b, a]"},
		{"[]", "[a]", "[] -> [a]"},
		{"[a]", "a", "[a] -> a"},
	} {
		if got := describe(change.Change{Kind: "launch", Name: "zones", Old: &c.before, New: &c.after}); got != "~ launch zones: "+c.want {
			t.Errorf("want %q, got %q", c.want, got)
		}
	}
}

func withLabel(group, value string, verdict change.Verdict) Comparison {
	label := change.Change{Kind: change.Label, Name: "a", New: &value}
	return comparisonOf(group, change.Outcome{Set: change.Set{Changes: []change.Change{label}}, Verdict: verdict, Explanation: "why"})
}

func TestGroupsThatChangeAlikeShareASection(t *testing.T) {
	got := Plain([]Comparison{
		withLabel("web", "1", change.Yes),
		withLabel("db", "2\x1b", change.Maybe),
		{Name: "same", Replacement: change.No},
		withLabel("edge", "1", change.Yes),
	})

	const want = `Groups that change: 3 of 4. Nodes would be replaced in 2, and may be in 1.

== web, edge
+ label a=1
Nodes would be replaced: why.

== db
+ label a=2�
Nodes may be replaced: why.
`
	if got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestHolesInWhatAToolReportsAreShown(t *testing.T) {
	got := Plain([]Comparison{withLabel("web", text.Hole("${TEAM}"), change.Yes)})
	if !strings.HasPrefix(got, "+ label a=${TEAM}\n") {
		t.Errorf("got:\n%s", got)
	}
}

func TestTheUsersTextCannotBreakOutOfMarkdown(t *testing.T) {
	c := withLabel("w`eb", "```", change.Yes)
	c.Explanation = "<b> [a](b) `c` @team"

	const want = "### Node changes: `w'eb`\n\n**Nodes would be replaced**: &lt;b> \\[a](b) \\`c\\` &#64;team.\n\n" +
		"``````diff\n+ label a=```\n``````\n"
	if got := Markdown([]Comparison{c}, nil); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestAMaskedSecretStillShowsAsChanged(t *testing.T) {
	all := []Comparison{comparisonOf("web", change.Outcome{Verdict: change.Yes, Set: change.Set{
		Changes: []change.Change{{Kind: "setting", Name: "password", Old: new("hunter2-old"), New: new("hunter2-new")}},
		Texts:   []change.Text{{Name: "script", Before: "DB_PASSWORD=hunter2-old\n", After: "DB_PASSWORD=hunter2-new\n"}},
	}})}

	got := Plain(Masked(all, new(secret.Masker)))
	for _, want := range []string{"(secret 1) -> (secret 2)", "-DB_PASSWORD=(secret 1)\n+DB_PASSWORD=(secret 2)\n"} {
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("want %q and no secret in:\n%s", want, got)
		}
	}
	if strings.Contains(Plain(all), "(secret") {
		t.Error("masking has changed its argument")
	}
}

func TestOnlyWhatCameAndWentIsShownOfAListInsideAnItem(t *testing.T) {
	for _, row := range []struct{ before, after, want string }{
		{"[{key: a, values: [x, y, z]}, {key: b}]", "[{key: a, values: [w, x, z]}, {key: b}]", "{key: a, values: -y, +w}"},
		{"[{key: a, values: [x, y]}]", "[{key: b, values: [x]}]", "-{key: a, values: [x, y]}, +{key: b, values: [x]}"},
	} {
		got := describe(change.Change{Kind: "karpenter", Name: "requirements", Old: &row.before, New: &row.after})
		if got != "~ karpenter requirements: "+row.want {
			t.Errorf("want %q, got %q", row.want, got)
		}
	}
}

func TestOnlyAFallToOneHopCutsPodsOff(t *testing.T) {
	for _, row := range []struct {
		name, before, after string
		want                bool
	}{
		{"metadataOptions.httpPutResponseHopLimit", "2", "1", true},
		{"aws_launch_template.a.metadata_options.http_put_response_hop_limit", "3", "1", true},
		{"metadataOptions.httpPutResponseHopLimit", "3", "2", false},
		{"metadataOptions.httpPutResponseHopLimit", "1", "2", false},
		{"weight", "2", "1", false},
	} {
		changes := []change.Change{{Name: row.name, Old: &row.before, New: &row.after}}
		said := comparisonOf("web", change.Outcome{Set: change.Set{Changes: changes}}).verdict()
		if strings.Contains(said, "metadata service") != row.want {
			t.Errorf("%v: %s", row, said)
		}
	}
}
