package conformance

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// TestMain puts the checkout's own programs first on PATH, and keeps every
// program that a test starts away from real AWS.
func TestMain(m *testing.M) {
	for _, setting := range append(fakeaws.Environment("http://127.0.0.1:1"),
		"PATH="+filepath.Join(sample.Root(), "bin")+":"+os.Getenv("PATH")) {
		name, value, _ := strings.Cut(setting, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	log.SetLogger(logr.Discard()) // Karpenter's
	m.Run()
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		check(tb, err)
		return value
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if difference := cmp.Diff(want, got, cmpopts.EquateEmpty()); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

func says(t *testing.T, output string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(output, piece) {
			t.Errorf("want %q in:\n%s", piece, output)
		}
	}
}

// output is a buffer that a running program and a test can share.
type output struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.String()
}

type process struct {
	*exec.Cmd
	stdout, stderr output
}

// command is a program that is killed when the test ends.
func command(tb testing.TB, args ...string) *process {
	tb.Helper()
	if _, err := exec.LookPath(args[0]); err != nil {
		tb.Fatalf("%v: run make conformance, which installs and builds what the tests need", err)
	}
	p := &process{Cmd: exec.CommandContext(tb.Context(), args[0], args[1:]...)}
	p.Dir, p.Stdout, p.Stderr, p.WaitDelay = sample.Root(), &p.stdout, &p.stderr, time.Second
	return p
}

func (p *process) in(folder string) *process {
	p.Dir = folder
	return p
}

func (p *process) start(tb testing.TB) *process {
	check(tb, p.Start())
	tb.Cleanup(func() { _ = p.Wait() })
	return p
}

// exits waits for the program, and returns its standard output.
func (p *process) exits(tb testing.TB, code int) string {
	tb.Helper()
	if p.Process == nil {
		check(tb, p.Start())
	}
	if err := p.Wait(); p.ProcessState.ExitCode() != code && !errors.Is(err, exec.ErrWaitDelay) {
		tb.Fatalf("%v: want exit code %d, got %v\n%s%s", p.Args, code, err, &p.stdout, &p.stderr)
	}
	return p.stdout.String()
}

// ask sends questions as JSON to a program that answers each, as JSON.
func ask[Answer, Question any](t *testing.T, questions []Question, args ...string) (answers []Answer) {
	t.Helper()
	p := command(t, args...).in(".")
	p.Stdin = bytes.NewReader(must(json.Marshal(questions))(t))
	check(t, json.Unmarshal([]byte(p.exits(t, 0)), &answers))
	if len(questions) == 0 || len(answers) != len(questions) {
		t.Fatalf("%d answers to %d questions", len(answers), len(questions))
	}
	return answers
}

func freeAddress(t *testing.T) (address, port string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	check(t, listener.Close())
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	return listener.Addr().String(), port
}

// eventually waits for a condition. The minute only keeps a failure from hanging.
func eventually(t *testing.T, what fmt.Stringer, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting, with:\n%s", what)
		}
	}
}

func (o *output) await(t *testing.T, piece string) {
	t.Helper()
	eventually(t, o, func() bool { return strings.Contains(o.String(), piece) })
}

func write(tb testing.TB, path, content string) string {
	check(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	check(tb, os.WriteFile(path, []byte(content), mode))
	return path
}

// rendered is an input with its output.
type rendered struct {
	name string
	userdata.Config
	userdata.Result
}

// corpus is every golden file, every accepted case, and seeded inputs with
// scripts and hostile text, for the families whose names start with a prefix.
func corpus(t *testing.T, prefix string) (all []rendered) {
	add := func(name string, config userdata.Config) {
		if strings.HasPrefix(string(config.Family)+".", prefix) {
			all = append(all, rendered{name, config, must(userdata.Render(config))(t)})
		}
	}
	for _, group := range must(sample.GoldenGroups())(t) {
		add(group.Name, group.Config)
	}
	for _, c := range sample.Cases() {
		if c.Accepted() {
			add(c.Name, c.Config)
		}
	}
	for _, family := range sample.Families {
		for seed := range uint64(60) {
			random := sample.NewRandom(seed)
			config := random.Config(family)
			random.Scripts(&config)
			config.Kubelet["providerID"] = random.Hostile()
			if userdata.Validate(config).Err() != nil {
				delete(config.Kubelet, "providerID")
			}
			option := map[bool]string{false: "--containerd-config-file", true: "-KubeProxyExtraArgs"}[family.IsWindows()]
			config.BootstrapArgs = []string{option, random.Hostile()}
			if userdata.Validate(config).Err() != nil {
				config.BootstrapArgs = nil
			}
			add(fmt.Sprint(family, "-seed-", seed), config)
		}
	}
	if len(all) < 60 {
		t.Fatalf("only %d inputs for %s", len(all), prefix)
	}
	return all
}
