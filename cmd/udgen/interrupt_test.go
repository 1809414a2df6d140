//go:build linux

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/udgen/udgen/internal/testing/fakeaws"
)

func TestFailedOutputNeverExitsZero(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	reader, closedPipe, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal(err)
	}
	for _, stdout := range []*os.File{full, closedPipe} {
		for _, line := range []string{
			"render --family AL2", "validate examples -o json", "inspect examples/legacy/user-data.sh", "schema", "version",
			"completion bash", "--help",
		} {
			c := command(t, noAWS, strings.Fields("udgen "+line)...)
			c.Stdout = stdout
			if exitCode(c.Run()) != 1 {
				t.Errorf("%s to %s: %v", line, stdout.Name(), c.ProcessState)
			}
		}
	}
}

func TestFullDiskLeavesFilesAsTheyWere(t *testing.T) {
	folder := t.TempDir()
	output(t, "udgen", "golden", "examples/al2", "--dir", folder, "--update")
	stored := filepath.Join(folder, "batch.golden")
	before, _ := os.ReadFile(stored)
	for _, line := range []string{"render examples/al2 examples/cluster.json --out " + stored, "golden examples --update --dir " + folder} {
		// A limit on the size of files fails a write halfway, as a full disk does.
		said, err := command(t, noAWS, "bash", "-c", "trap '' XFSZ; ulimit -f 1; udgen "+line).CombinedOutput()
		after, _ := os.ReadFile(stored)
		if entries, _ := os.ReadDir(folder); exitCode(err) != 1 || !bytes.Contains(said, []byte("cannot write")) || len(entries) != 1 ||
			!bytes.Equal(before, after) {
			t.Errorf("%s: %v, the files %v, and:\n%s", line, err, entries, said)
		}
	}
}

func TestCtrlCWhileReadingWritesNothing(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	c := command(t, noAWS, "udgen", "render", "--family", "AL2", "--user-data", "-", "--out", out)
	stdin, _ := c.StdinPipe()
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	// More than a pipe holds, so the write returns only once udgen is reading.
	if _, err := stdin.Write(bytes.Repeat([]byte("#!/bin/sh\n"), 20000)); err != nil || c.Process.Signal(os.Interrupt) != nil {
		t.Fatal(err)
	}
	code := exitCode(c.Wait())
	if _, err := os.Stat(out); code != 1 || err == nil {
		t.Errorf("exit code %d; the file: %v", code, err)
	}
}

func TestTheFirstSignalEndsACommandThatWaitsForAFile(t *testing.T) {
	for _, line := range []string{"validate PIPE", "diff PIPE examples/al2", "validate examples/al2 --var-file PIPE", "launch PIPE"} {
		t.Run(line, func(t *testing.T) {
			pipe := filepath.Join(t.TempDir(), "nodes.yaml")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			var said bytes.Buffer
			c := command(t, noAWS, strings.Fields("udgen "+strings.Replace(line, "PIPE", pipe, 1))...)
			c.Stderr = &said
			if err := c.Start(); err != nil {
				t.Fatal(err)
			}

			// This returns once udgen has opened the other end.
			writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
			if err != nil || c.Process.Signal(syscall.SIGTERM) != nil {
				t.Fatal(err)
			}
			giveUp := time.AfterFunc(time.Minute, func() { _ = writer.Close() })
			code := exitCode(c.Wait())

			if !giveUp.Stop() || code != 1 || said.String() != "error: interrupted\n" {
				t.Errorf("exit code %d, and:\n%s", code, &said)
			}
			_ = writer.Close()
		})
	}
}

func TestCtrlCPrintsTheInstances(t *testing.T) {
	for _, action := range []string{"CreateFleet", "DescribeInstances"} {
		t.Run("during "+action, func(t *testing.T) { interruptLaunch(t, action) })
	}
}

func interruptLaunch(t *testing.T, action string) {
	account := fakeaws.Start()
	defer account.Close()
	var stdout bytes.Buffer
	c := command(t, account.URL, "udgen", "launch", "examples/al2023", "--count", "2", "--wait")
	c.Stdout = &stdout
	waiting, interrupted := make(chan struct{}), make(chan struct{})
	account.On("DescribeInstances", fakeaws.Answer(fakeaws.Reply{Status: 200, Body: "<Response/>"})) // never running
	account.First(1, action, func(_ fakeaws.Call, proceed func() fakeaws.Reply) fakeaws.Reply {
		close(waiting)
		<-interrupted
		return proceed()
	})
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	<-waiting
	if err := c.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	close(interrupted)
	if code, ids := exitCode(c.Wait()), account.Instances(); code != 3 || len(ids) != 2 || !strings.Contains(stdout.String(), ids[0]) ||
		!strings.Contains(stdout.String(), ids[1]) {
		t.Errorf("exit code %d for %v, and:\n%s", code, ids, stdout.String())
	}
}
