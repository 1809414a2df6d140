package change_test

import (
	"testing"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestBetweenListsWhatDiffersByName(t *testing.T) {
	before := map[string]string{"same": "1", "changed": "1", "removed": "1", "wasEmpty": ""}
	after := map[string]string{"same": "1", "changed": "2", "added": ""}

	expect.Equal(t, "changes", []change.Change{
		{Kind: change.Label, Name: "added", New: new("")},
		{Kind: change.Label, Name: "changed", Old: new("1"), New: new("2")},
		{Kind: change.Label, Name: "removed", Old: new("1")},
		{Kind: change.Label, Name: "wasEmpty", Old: new("")},
	}, change.Between(change.Label, before, after))
}

func TestASetIsEmptyOnlyWithNoChangeAndNoText(t *testing.T) {
	launch := change.Set{Changes: []change.Change{{Kind: change.Launch}}}
	script := change.Set{Texts: []change.Text{{Name: "script"}}}

	expect.Equal(t, "a launch field", false, launch.IsEmpty())
	expect.Equal(t, "without it", true, launch.Without(change.Launch).IsEmpty())
	expect.Equal(t, "without labels", false, launch.Without(change.Label).IsEmpty())
	expect.Equal(t, "a script", false, script.Without(change.Launch).IsEmpty())
}

func TestTheStrongestVerdictGivesItsReasons(t *testing.T) {
	leads := map[change.Verdict]string{change.Yes: "for ", change.Maybe: "perhaps for ", change.No: "for nothing"}
	reasons := change.Reasons{}

	for _, step := range []struct {
		add         change.Verdict
		reason      string
		verdict     change.Verdict
		explanation string
	}{
		{add: change.No, reason: "a tag", verdict: change.No, explanation: "for nothing"},
		{add: change.Maybe, reason: "a subnet", verdict: change.Maybe, explanation: "perhaps for a subnet"},
		{add: change.Yes, reason: "a label", verdict: change.Yes, explanation: "for a label"},
		{add: change.Yes, reason: "a label", verdict: change.Yes, explanation: "for a label"},
		{add: change.Yes, reason: "a taint", verdict: change.Yes, explanation: "for a label, a taint"},
	} {
		reasons.Add(step.add, step.reason)
		want := change.Outcome{Verdict: step.verdict, Explanation: step.explanation}
		expect.Equal(t, "after "+step.reason, want, reasons.Decide(change.Set{}, leads))
	}
}

func TestOnlyTheMinorVersionCounts(t *testing.T) {
	for versions, want := range map[[2]string]change.Verdict{
		{"1.33", "1.33"}:   change.No,
		{"1.33", "1.33.4"}: change.No,
		{"", ""}:           change.No,
		{"1.33", "1.34"}:   change.Yes,
		{"", "1.34"}:       change.Maybe,
		{"1.33", ""}:       change.Maybe,
	} {
		expect.Equal(t, versions[0]+" to "+versions[1], want, change.OfVersion(versions[0], versions[1]))
	}
}
