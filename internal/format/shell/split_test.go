package shell_test

import (
	"testing"

	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/testing/expect"
)

const shebang = "#!/bin/bash\n"

// split cuts a script around its call of p.
func split(source string) shell.Halves {
	script, _ := parse(source)
	return script.Split(script.Calls("p")[0])
}

func TestSplitDropsWhatOnlyTheCallNeeds(t *testing.T) {
	for source, want := range map[string]string{
		"set -e\nexec > log\np":               "",
		"a=1\nb=$a\nwork\np $b":               shebang + "work\n",
		"a=1\nwork $a\np $a":                  shebang + "a=1\nwork $a\n",
		"a=1\np $a\nwork $((a))":              shebang + "a=1\n",
		"a=$(work)\np $a":                     shebang + "a=$(work)\n",
		"unused=1\np":                         shebang + "unused=1\n",
		"work\nexport SERVICE_IPV4_CIDR=1\np": shebang + "work\n",
		"export a=1\nwork\np $a":              shebang + "export a=1\nwork\n",
	} {
		expect.Equal(t, source, want, split(shebang+source).Before)
	}
}

func TestSplitRepeatsTheOptions(t *testing.T) {
	expect.Equal(t, "after", shebang+"set -e\nshopt -s x\nlater\n", split(shebang+"set -e\nwork\nshopt -s x\np; later").After)
	expect.Equal(t, "nothing after", "", split(shebang+"set -e\np\n# the end\n").After)
}

func TestSplitKnowsWhetherAFailureStoppedTheCall(t *testing.T) {
	for source, want := range map[string]bool{
		"#!/bin/bash -xe\nwork\np":                    true,
		shebang + "set -o errexit\nwork\np":           true,
		shebang + "work || exit 1\np":                 true,
		"#!/bin/bash -e\nset +o errexit\nwork\np":     false,
		"#!/bin/bash --verbose\nwork\np":              false,
		shebang + "set -e\nwork\nset +e\np":           false,
		shebang + "set -o pipefail\nwork\np":          false,
		withHoles(shebang + "set -${FLAGS}\nwork\np"): false,
	} {
		expect.Equal(t, source, want, split(source).Gated)
	}
}

func TestSplitNamesWhatTheSecondHalfNeeds(t *testing.T) {
	for source, want := range map[string][]string{
		"a=1; read b; for c in 1; do :; done; p; work $a $b $c $d $a": {"$a", "$b", "$c"},
		"a=1; p; a=2; work $a":                        nil,
		"a=1; p; a+=2":                                {"$a"},
		"p; code=$?":                                  {"$?"},
		"p; work; code=$?":                            nil,
		"f() { :; }; g() { :; }; p; f":                {"f()"},
		"declare -x a=1 SERVICE_IPV6_CIDR=1; p; work": {"the exported $a"},
		"export a=1; p; b=2":                          nil,
		"cd /; p; work":                               {"the effect of cd"},
	} {
		expect.Equal(t, source, want, split(shebang+source).Needs)
	}
}

func TestSplitNamesWhatTheCallLoses(t *testing.T) {
	expect.Equal(t, "lost", []string{
		"the exported $AWS_REGION no longer reaches the bootstrap",
		"the exported $CURL_CA_BUNDLE no longer reaches the bootstrap",
		"the exported $HTTPS_PROXY no longer reaches the bootstrap",
		"the trap now ends before the bootstrap starts",
	}, split(shebang+"export HTTPS_PROXY=a AWS_REGION=b CURL_CA_BUNDLE=c OTHER=d\nno_proxy=e\ntrap work EXIT\np").Lost)
}
