package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/internal/testing/sample"
)

// TestMain puts the test binary on PATH as udgen.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"udgen": main}) }

var update = flag.Bool("update", false, "rewrite the files that the scripts compare with")

type accountKey struct{}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireUniqueNames: true, UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			account := fakeaws.Start()
			env.Defer(account.Close)
			env.Values[accountKey{}] = account
			env.Vars = append(env.Vars, fakeaws.Environment(account.URL)...)
			env.Setenv("EXAMPLES", filepath.Join(sample.Root(), "examples"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "account": account},
	})
}

func exitCode(err error) int {
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// exits CODE COMMAND... runs a command that must end with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); strconv.Itoa(exitCode(err)) != args[0] {
		ts.Fatalf("want exit code %s, got %v", args[0], err)
	}
}

// account sets up, or looks at, the script's AWS account.
func account(ts *testscript.TestScript, _ bool, args []string) {
	server, _ := ts.Value(accountKey{}).(*fakeaws.Server)
	want := func(got int) {
		if strconv.Itoa(got) != args[1] {
			ts.Fatalf("want %s %s, got %d", args[1], args[0], got)
		}
	}
	switch args[0] {
	case "calls":
		want(len(server.Calls("")))
	case "writes":
		want(len(server.Writes()))
	case "instances":
		want(len(server.Instances()))
	case "capacity":
		count, _ := strconv.Atoi(args[2])
		server.SetCapacity(args[1], count)
	case "foreign":
		server.AddForeignTemplate(args[1])
		server.AddForeignInstance(args[2], nil)
	case "deny":
		server.On(args[1], fakeaws.Deny)
	default:
		ts.Fatalf("unknown verb %s", args[0])
	}
}

// command runs in the checkout's top folder, and can reach no AWS but endpoint.
func command(t testing.TB, endpoint string, args ...string) *exec.Cmd {
	c := exec.CommandContext(t.Context(), args[0], args[1:]...)
	c.Dir, c.Env = sample.Root(), append(os.Environ(), fakeaws.Environment(endpoint)...)
	return c
}

const noAWS = "http://127.0.0.1:1"

func output(t testing.TB, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	c := command(t, noAWS, args...)
	c.Stderr = &stderr
	stdout, err := c.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", args, err, stderr.String())
	}
	return string(stdout)
}
