package diff_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

var (
	web      = named("web", "family: AL2023")
	otherWeb = named("web", "family: AL2023", "labels: {a: b}")
	db       = named("db", "family: AL2023")
)

// verdicts has "name: same" or "name: verdict" for each comparison.
func verdicts(all []diff.Comparison) []string {
	return lo.Map(all, func(c diff.Comparison, _ int) string {
		if !c.Different {
			return c.Name + ": same"
		}
		return c.Name + ": " + string(c.Replacement)
	})
}

func TestPairing(t *testing.T) {
	const (
		unreadable = "apiVersion: udgen/v1\nkind: NodeGroup\nname: [\n"
		template   = "apiVersion: karpenter.sh/v1\nkind: NodePool\n{{- include \"pool\" . }}\n"
	)
	twoWebs := files{"dev/a.yaml": web, "prod/a.yaml": otherWeb}
	bothSame := []string{"dev/a.yaml:web: same", "prod/a.yaml:web: same"}

	for _, c := range []struct {
		name          string
		before, after files
		want          []string
	}{
		{"by name", files{"a.yaml": web, "b.yaml": db}, files{"a.yaml": db, "b.yaml": otherWeb}, []string{"web: yes", "db: same"}},
		{"a new group", files{"a.yaml": web}, files{"a.yaml": web, "b.yaml": db}, []string{"web: same", "db: no"}},
		{"a group that is gone", files{"a.yaml": web, "b.yaml": db}, files{"a.yaml": web}, []string{"web: same", "db: yes"}},

		{
			"one name, by file", files{"a.yaml": web, "b.yaml": otherWeb}, files{"a.yaml": web, "b.yaml": web},
			[]string{"a.yaml:web: same", "b.yaml:web: yes"},
		},
		{"one name, by folder", twoWebs, files{"dev/b.yaml": web, "prod/b.yaml": otherWeb}, bothSame},
		{"one name, the last that is left", twoWebs, files{"dev/a.yaml": web, "eu/a.yaml": otherWeb}, bothSame},
		{
			"one name, with nothing to go by", files{"a.yaml": web, "b.yaml": web}, files{"c.yaml": web},
			[]string{"a.yaml:web: yes", "b.yaml:web: yes", "c.yaml:web: no"},
		},

		{"a template", files{"a.yaml": web}, files{"a.yaml": web, "b.yaml": template}, []string{"web: same", ": maybe"}},
		{"a file that was unreadable", files{"a.yaml": web, "b.yaml": unreadable}, files{"a.yaml": web}, []string{"web: same", ": maybe"}},
		{
			"a group that may be in an unreadable file", files{"a.yaml": web, "b.yaml": db}, files{"a.yaml": web, "b.yaml": unreadable},
			[]string{"web: same", "db: maybe", ": maybe"},
		},
	} {
		expect.Equal(t, c.name, c.want, verdicts(compare(t, c.before.load(), c.after.load())))
	}
}

func TestANameNarrowsTheComparison(t *testing.T) {
	both := files{"a.yaml": web, "b.yaml": db}.load()
	data := userData(t, rendered(t, web).Text)

	for _, c := range []struct {
		before     inspect.Source
		name, want string
	}{
		{both, "db", "[db: same]"},
		{both, "cache", "[error no-group]"},
		{data, "web", "[web: same]"},
		{data, "", "[error ambiguous]"},
	} {
		comparisons, _, err := diff.Sources(c.before, both, c.name)
		got := verdicts(comparisons)
		if findings, isInInput := errors.AsType[userdata.Findings](err); isInInput {
			got, _ = expect.Brief(findings[:1])
		}
		expect.Equal(t, "--name "+c.name, c.want, fmt.Sprint(got))
	}
}

func TestAGroupBorrowsTheClusterOfTheUserData(t *testing.T) {
	data := userData(t, rendered(t, al2023()).Text)
	withPlaceholders := func(g *nodegroup.Group) { g.Config.AllowPlaceholders = true }

	bare := files{"a.yaml": al2023()}.loadWith(withPlaceholders)
	expect.Equal(t, "with no details", noDifference, diff.Plain(compare(t, data, bare)))

	elsewhere := files{"a.yaml": al2023("cluster: {name: staging}")}.loadWith(withPlaceholders)
	wantText(t, diff.Plain(compare(t, elsewhere, data)), "~ cluster name: staging -> prod\nNodes would")

	partial := files{"a.yaml": al2023("cluster: {serviceCIDR: 10.100.0.0/16}")}.loadWith(withPlaceholders)
	wantText(t, diff.Plain(compare(t, data, partial)), "+ finding cluster-incomplete")
}

func TestUserDataOnBothSides(t *testing.T) {
	result := rendered(t, nodeGroup(userdata.Bottlerocket))
	twice := base64.StdEncoding.EncodeToString([]byte(result.Base64))
	golden := func(mask string) string { return inspect.GoldenHeader + inspect.MaskedMark + mask + "\n" + result.Text }

	for _, c := range []struct{ before, after, says string }{
		{result.Text, result.Base64, noDifference},
		{result.Text, result.Text + "# a comment\n", "only the bytes differ"},
		{result.Base64, twice, "+ finding encoding"},
		{result.Text, result.Text + "[", "only one side's is free of errors"},
		{golden("1"), golden("1"), noDifference},
		{golden("1"), result.Text, noDifference},
		{golden("1"), golden("2"), "the golden files differ in what they mask"},
	} {
		wantText(t, diff.Plain(compare(t, userData(t, c.before), userData(t, c.after))), c.says)
	}
}

func TestAPlanMayHaveNoGroupBeforeTheApply(t *testing.T) {
	none := inspect.Source{Input: nodegroup.Input{Findings: userdata.Findings{{Severity: userdata.Error, Code: "no-group"}}}}
	comparisons, findings, err := diff.SourcesOrNone(none, file(web), "")
	if err != nil || findings.Err() != nil {
		t.Fatal(err, findings)
	}
	expect.Equal(t, "the verdicts", []string{"web: no"}, verdicts(comparisons))
}
