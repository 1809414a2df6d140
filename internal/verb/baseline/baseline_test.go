package baseline_test

import (
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/verb/baseline"
	"github.com/udgen/udgen/userdata"
)

func TestWhichFindingsAreNew(t *testing.T) {
	old := userdata.Finding{Severity: userdata.Warning, Code: "a", Message: "wrong", File: "a.yaml", Line: 1, Excerpt: "key: 1"}
	edited := func(edit func(*userdata.Finding)) userdata.Finding {
		f := old
		f.Line = 9
		edit(&f)
		return f
	}

	moved := edited(func(f *userdata.Finding) { f.Excerpt = "    key: 1" })
	inOtherFile := edited(func(f *userdata.Finding) { f.File = "b.yaml" })
	reworded := edited(func(f *userdata.Finding) { f.Excerpt = "key: 1 # a comment" })

	for name, row := range map[string]struct {
		today    userdata.Findings
		newLines []int
	}{
		"its line has moved":     {userdata.Findings{moved}, nil},
		"its file has":           {userdata.Findings{inOtherFile}, nil},
		"its line is edited":     {userdata.Findings{reworded}, nil},
		"a copy before it":       {userdata.Findings{inOtherFile, old}, []int{9}},
		"a like fault beside it": {userdata.Findings{reworded, old}, []int{9}},
		"it has become an error": {userdata.Findings{edited(func(f *userdata.Finding) { f.Severity = userdata.Error })}, []int{9}},
		"another message":        {userdata.Findings{edited(func(f *userdata.Finding) { f.Message = "worse" })}, []int{9}},
	} {
		brought, _ := baseline.Split(row.today, userdata.Findings{old}, func(file string) string { return file })
		expect.Equal(t, name, append([]int{}, row.newLines...), lo.Map(brought, func(f userdata.Finding, _ int) int { return f.Line }))
	}
}

func TestCheckingNothingIsNeverOld(t *testing.T) {
	noGroup := userdata.Findings{{Severity: userdata.Error, Code: finding.NoGroup}}
	brought, _ := baseline.Split(noGroup, noGroup, func(file string) string { return file })
	expect.Equal(t, "new", noGroup, brought)
}
