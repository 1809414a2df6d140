package shell_test

import (
	"testing"

	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/testing/expect"
)

func TestSedAdditions(t *testing.T) {
	for script, want := range map[string][]string{
		`s/old/new/`:              {"new"},
		`s|a/b|c/d|gi; s/x/y/`:    {"c/d", "y"},
		`s/a\/b/c\/d/`:            {`c\/d`},
		`/^class/ s/"$/ new"/`:    {` new"`},
		"/after/a new\n$i other":  {" new", " other"},
		`s/old//`:                 nil,
		`/a s is in an address/d`: nil,
		`s`:                       nil,
	} {
		expect.Equal(t, script, want, shell.SedAdditions(script))
	}
}
