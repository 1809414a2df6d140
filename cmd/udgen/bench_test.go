//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/internal/testing/sample"
)

// build compiles a package with the Go tool's defaults, which keep the symbols.
func build(b *testing.B, source string, environment ...string) (path string, megabytes float64) {
	path = filepath.Join(b.TempDir(), "program")
	compiler := command(b, noAWS, "go", "build", "-o", path, source)
	compiler.Env = append(compiler.Env, environment...)
	if said, err := compiler.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, said)
	}
	info, err := os.Stat(path)
	if err != nil {
		b.Fatal(err)
	}
	return path, float64(info.Size()) / 1e6
}

// measure runs a process again and again, and reports the most memory that it took.
// Linux starts a child's count at its parent's, so a small figure is only an upper bound.
func measure(b *testing.B, code int, next func() *exec.Cmd) {
	var peak int64
	for b.Loop() {
		c := next()
		if err := c.Run(); exitCode(err) != code {
			b.Fatal(c.Args, err)
		}
		if usage, ok := c.ProcessState.SysUsage().(*syscall.Rusage); ok {
			peak = max(peak, usage.Maxrss)
		}
	}
	b.ReportMetric(float64(peak)*1024/1e6, "peak-MB")
}

// lifetime is the time from a process's start to its end. It leaves out os/exec,
// whose own work would be added to both sides of a ratio and flatter it.
func lifetime(b *testing.B, args []string, attributes *syscall.ProcAttr) time.Duration {
	start := time.Now()
	pid, err := syscall.ForkExec(args[0], args, attributes)
	var status syscall.WaitStatus
	if err == nil {
		_, err = syscall.Wait4(pid, &status, 0, nil)
	}
	if err != nil || status != 0 {
		b.Fatal(args, err, status)
	}
	return time.Since(start)
}

// BenchmarkProcess starts each program in turn with an empty one, as a machine's speed drifts.
func BenchmarkProcess(b *testing.B) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = null.Close() })
	attributes := &syscall.ProcAttr{Dir: sample.Root(), Env: fakeaws.Environment(noAWS), Files: []uintptr{null.Fd(), null.Fd(), null.Fd()}}
	empty, _ := build(b, "./cmd/udgen/testdata/empty")
	render := []string{"render", "-f", "examples/al2023/gpu.yaml", "-f", "examples/cluster.json"}
	for _, program := range []struct {
		name, source      string
		args, environment []string
	}{
		{name: "library", source: "./examples/go/render"},
		{name: "udgen", source: "./cmd/udgen", args: render},
		{name: "udgen-static", source: "./cmd/udgen", args: render, environment: []string{"CGO_ENABLED=0"}},
	} {
		path, size := build(b, program.source, program.environment...)
		b.Run("program="+program.name, func(b *testing.B) {
			var own, baseline time.Duration
			for args := append([]string{path}, program.args...); b.Loop(); {
				baseline += lifetime(b, []string{empty}, attributes)
				own += lifetime(b, args, attributes)
			}
			b.ReportMetric(float64(own)/float64(b.N), "ns/op")
			b.ReportMetric(float64(own)/float64(baseline), "times-empty")
			b.ReportMetric(size, "disk-MB")
		})
	}
}

// writeGroups writes groups of every family, each with labels, taints, settings and user data.
func writeGroups(b *testing.B, groups, perFile int) string {
	folder := b.TempDir()
	var file bytes.Buffer
	for n := range groups {
		config := sample.Typical(sample.Families[n%len(sample.Families)])
		fmt.Fprintf(&file, "---\napiVersion: udgen/v1\nkind: NodeGroup\nname: g%d\nfamily: %s\nlabels: {team: ml, group: g%[1]d}\n"+
			"taints: [\"dedicated=ml:NoSchedule\"]\n"+
			"kubelet: {maxPods: 58}\nuserData: |\n  %[3]s\n", n, config.Family,
			strings.ReplaceAll(config.UserData[0].Content, "\n", "\n  "))
		if (n+1)%perFile == 0 {
			if err := os.WriteFile(filepath.Join(folder, fmt.Sprint(n, ".yaml")), file.Bytes(), 0o600); err != nil {
				b.Fatal(err)
			}
			file.Reset()
		}
	}
	return folder
}

// BenchmarkScale runs each command on 10,000 groups, in turn with the same on 1,000.
func BenchmarkScale(b *testing.B) {
	udgen, _ := build(b, "./cmd/udgen")
	for _, layout := range []string{"file-each", "one-file"} {
		commandsFor := func(groups int) [][]string {
			input := writeGroups(b, groups, map[string]int{"file-each": 1, "one-file": groups}[layout])
			golden := []string{udgen, "golden", input, "examples/cluster.json", "--dir", b.TempDir()}
			output(b, append(golden, "--update")...)
			return [][]string{{udgen, "validate", input, "examples/cluster.json"}, golden}
		}
		small := commandsFor(1000)
		for i, large := range commandsFor(10_000) {
			b.Run(fmt.Sprintf("command=%s/layout=%s", large[1], layout), func(b *testing.B) {
				measureBeside(b, "times-1000-groups", small[i], large...)
			})
		}
	}
}

// BenchmarkDiff compares 10,000 groups with a copy in which some have another label, in turn with validate of one side.
func BenchmarkDiff(b *testing.B) {
	udgen, _ := build(b, "./cmd/udgen")
	before := writeGroups(b, 10_000, 1)
	for changed, files := range map[string]string{"1%": "*00.yaml", "all": "*.yaml"} {
		after := writeGroups(b, 10_000, 1)
		output(b, "find", after, "-name", files, "-exec", "sed", "-i", "s/team: ml/team: ai/", "{}", "+")
		b.Run("changed="+changed, func(b *testing.B) {
			measureBeside(b, "times-validate", []string{udgen, "validate", after, "examples/cluster.json"},
				udgen, "diff", before, after, "-f", "examples/cluster.json", "--exit-zero")
		})
	}
}

// measureBeside is measure for a command that takes turns with another, and reports their ratio.
func measureBeside(b *testing.B, unit string, other []string, args ...string) {
	var baseline time.Duration
	measure(b, 0, func() *exec.Cmd {
		b.StopTimer()
		defer b.StartTimer()
		start := time.Now()
		output(b, other...)
		baseline += time.Since(start)
		return command(b, noAWS, args...)
	})
	b.ReportMetric(float64(b.Elapsed())/float64(baseline), unit)
}

func BenchmarkRefusal(b *testing.B) {
	udgen, _ := build(b, "./cmd/udgen")
	for _, c := range limitCases() {
		b.Run(c.name, func(b *testing.B) {
			measure(b, 1, func() *exec.Cmd {
				process := command(b, noAWS, append([]string{udgen}, strings.Fields(c.command)...)...)
				process.Stdin = c.input()
				return process
			})
		})
	}
}

// BenchmarkTree checks 200 groups among 20,000 other files of 10 KB, in turn with grep's search for their kinds.
func BenchmarkTree(b *testing.B) {
	udgen, _ := build(b, "./cmd/udgen")
	root := writeGroups(b, 200, 1)
	const unit = "---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    spec:\n" +
		"      nodeSelector:\n" +
		"        karpenter.sh/capacity-type: spot\n      containers:\n      - {name: web, image: registry.example/web:1.2.3, args: " +
		"[--port, '80']}\n"
	for n := range 20_000 {
		folder := filepath.Join(root, fmt.Sprint("app", n/20))
		if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, fmt.Sprint(n, ".yaml")),
			[]byte(strings.Repeat(unit, 10_000/len(unit)+1)), 0o600)); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("validate", func(b *testing.B) {
		measureBeside(b, "times-grep", []string{"grep", "-rlE", "NodeGroup|NodePool|EC2NodeClass|ClusterConfig", root}, udgen, "validate",
			root)
	})
}
