package shell_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/testing/expect"
)

// onlyCall is the one call of the program p in a script.
func onlyCall(t *testing.T, source string) shell.Call {
	t.Helper()
	script, _ := parse(source)
	calls := script.Calls("p")
	if len(calls) != 1 {
		t.Fatalf("%d calls in %s", len(calls), source)
	}
	return calls[0]
}

// brief joins values with a bar, and has a question mark for what is unknown.
func brief(values ...string) string {
	return strings.ReplaceAll(strings.Join(values, "|"), unknown.Marker, "?")
}

func wantArguments(t *testing.T, table map[string]string) {
	t.Helper()
	for source, want := range table {
		expect.Equal(t, source, want, brief(onlyCall(t, source).Args...))
	}
}

func TestWordsExpandAsInBash(t *testing.T) {
	wantArguments(t, map[string]string{
		`p a\ b 'c\d' "e\"\f" "" $'g\th'`:           "a b|c\\d|e\"\\f||g\th",
		`a='1  2'; p $a "$a" x${a}y`:                "1|2|1  2|x1|2y",
		`a=; p $a "$a" ${a:-b} ${a:-}`:              "|b",
		`a=1; p ${a:-b} ${a-b} ${#a} ${a/1/2}`:      "1|?|?|?",
		`a=; b=1; p ${a:-$b} ${a:-'c'} ${a:-~}`:     "1|?|?",
		`a=(1 '2 3'); p "${a[@]}" "${a[*]}" $a`:     "1|2 3|1 2 3|1",
		`a=(1); a+=(2); a=0; a+=9; p "${a[@]}"`:     "09|2",
		`a=(); a=1; p "${a[@]}" ${a[0]}`:            "1|?",
		`a=([1]=x); b=1; b[1]=x; p $a $b`:           "?|?",
		`p *.txt "*" [a] a[ ~ a=~ a~ {a,b} {a}`:     "?|*|?|a[|?|?|a~|?|{a}",
		`a=*; p $a "$a" $(b) $unset`:                "?|*|?|?",
		`a=1; IFS=,; p $a "$a" "${a[*]}"`:           "?|1|?",
		`a=1; export a=2 b=$a; p $a $b`:             "2|1",
		`readonly a=1; a=2; RANDOM=1; p $a $RANDOM`: "?|?",
	})
}

func TestVariableIsKnownUntilItMayChange(t *testing.T) {
	keeps := []string{
		`b=2`, `a=2 other`, `(a=2)`, `b=$(a=2)`, `f() { a=2; }`, `read b`, `printf a`, `printf -v b a`, `((a == 2))`, `((a <= 2))`,
		`trap other EXIT`, `trap other 0`, `export a`, `export -n b || :`, `$dir/other`, `: ${a:-2}`, `f() { f; }; f`,
	}
	changes := []string{
		`b && a=2`, `a=2 &`, `a=2 :`, `f() { a=2; }; f`, `f() { a=2; }; b || f() { :; }; f`, `for a in 2; do :; done`,
		`read a`, `read -ra a`, `read -ersaa`, `command -p read a`, `read $b`, `mapfile -C f b`, `unset 'a[0]'`,
		`printf -v a 2`, `printf -va 2`, `printf $b a`, `((a++))`, `b=$((a += 2))`, `let 'a = 2'`, `: ${a:=2}`, `exec {a}>f`,
		`source f`, `eval b`, `$b`, `source f; a=1; other`, `coproc b`, `trap other ERR; a=1`, `alias b=c; a=1`,
		`declare -i a; a=1`, `declare -n b=a; a=1`, `declare $b=2`, `b || readonly a; a=1`, `b && a+=2`,
	}

	for want, commands := range map[string][]string{"1": keeps, "?": changes} {
		for _, command := range commands {
			expect.Equal(t, command, want, brief(onlyCall(t, "a=1\n"+command+"\np $a").Args...))
		}
	}
}

func TestPartOfAValueStaysKnown(t *testing.T) {
	wantArguments(t, map[string]string{
		`a=1; b && a+=" 2"; p $a`:         "1|?",
		`a=(1); b && a+=(2); p "${a[@]}"`: "1|?",
		`a=1; if b; then p $a; fi`:        "1",
		`a=1; if b; then p $a; a=2; fi`:   "?",
		`a=1; f() { p $a; }`:              "?",
	})
}

func TestDoublingAVariableEnds(t *testing.T) {
	call := onlyCall(t, "a="+strings.Repeat("x", 1000)+"\n"+strings.Repeat("a=$a$a\n", 60)+`p "$a"`)
	expect.Equal(t, "argument", "?", brief(call.Args...))
}

func TestCallsLookBehindWrappers(t *testing.T) {
	for source, want := range map[string]int{
		`/bin/p`:                 1,
		`sudo -E env A=1 p`:      1,
		`timeout 5 bash -x p`:    1,
		`a='sudo p'; $a`:         1,
		`echo $(p) | p; ! p`:     3,
		`timeout p`:              0,
		`bash -n p`:              0,
		`command -v p`:           0,
		`sudo echo p`:            0,
		`-x p`:                   0,
		`pp; "#" p; exit 0; p 1`: 0,
	} {
		script, _ := parse(source)
		expect.Equal(t, source, want, len(script.Calls("p")))
	}
}

func TestCallKnowsItsPosition(t *testing.T) {
	type position struct {
		Statement                   int
		Alone, InLoop, InBackground bool
	}
	for source, want := range map[string]position{
		"a; b\np > log":               {Statement: 2, Alone: true},
		"! p":                         {},
		"a && p":                      {},
		"p &":                         {InBackground: true},
		"(a; p) &":                    {InBackground: true},
		"{ a & p; }":                  {},
		"until p; do a; done":         {InLoop: true},
		"{ while a; do b; done; p; }": {},
		"while a; do until b; do c; done; p; done": {InLoop: true},
	} {
		call := onlyCall(t, source)
		got := position{Statement: call.Statement, Alone: call.Alone, InLoop: call.InLoop, InBackground: call.InBackground}
		expect.Equal(t, source, want, got)
	}
}

func TestGetenv(t *testing.T) {
	for source, want := range map[string]string{
		`A=1; p`:                   "",
		`A=1 p`:                    "1",
		`A+=1 p`:                   "?",
		`export A=1; A=2; p`:       "2",
		`declare -x A=1; p`:        "1",
		`set -a; A=1; p`:           "1",
		`set -e; A=1; p`:           "",
		`b && export A=1; p`:       "?",
		`export A=1; sudo p`:       "?",
		`export A=1; env -i p`:     "?",
		`sudo env A=1 p`:           "1",
		`source f; p`:              "?",
		`trap other ERR; p`:        "?",
		`set -o allexport; A=1; p`: "1",
	} {
		expect.Equal(t, source, want, brief(onlyCall(t, source).Getenv("A")))
	}
}
