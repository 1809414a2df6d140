//go:build linux

package boot_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// buildCommand builds the program behind make boot GROUP=, where any user can run it.
func buildCommand(t *testing.T) string {
	folder := t.TempDir()
	if err := errors.Join(os.Chmod(folder, 0o755), os.Chmod(filepath.Dir(folder), 0o755)); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("go", "build", "-o", folder, "../cmd/boot").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(folder, "boot")
}

func groupFile(t *testing.T, program, script string) string {
	path := filepath.Join(filepath.Dir(program), "group.yaml")
	group := fmt.Sprintf("apiVersion: udgen/v1\nkind: NodeGroup\nname: a\nfamily: AL2023\nuserData: [{content: %q}]\n",
		"#!/bin/sh\n"+script)
	if err := os.WriteFile(path, []byte(group), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// cgroupsOf finds the cgroups of a program's labs. One that is gone holds no process.
func cgroupsOf(pid int) (found []string) {
	_ = filepath.WalkDir("/sys/fs/cgroup", func(path string, entry fs.DirEntry, _ error) error { // it never fails
		if entry != nil && strings.HasPrefix(entry.Name(), fmt.Sprintf("udgen-boot-%d-", pid)) {
			found = append(found, path)
		}
		return nil
	})
	return found
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestTheCommandLeavesNothingBehind(t *testing.T) {
	program := buildCommand(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		command := exec.Command(program, groupFile(t, program, "sleep 600"))
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // a terminal signals the whole group
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		pid := command.Process.Pid
		eventually(t, "the node runs", func() bool { return len(cgroupsOf(pid)) > 0 })
		if err := syscall.Kill(-pid, signal); err != nil || command.Wait() == nil {
			t.Fatalf("%v did not end it: %v", signal, err)
		}
		eventually(t, "its cgroups are gone", func() bool { return len(cgroupsOf(pid)) == 0 })
	}

	const stray = "/etc/udgen-boot-stray"
	failing := exec.Command(program, groupFile(t, program, "touch "+stray+"\nsystemctl mask containerd"))
	output, err := failing.CombinedOutput()
	if err == nil || !strings.Contains(string(output), "the node did not join") {
		t.Errorf("%v\n%s", err, output)
	}
	if _, err := os.Stat(stray); err == nil || len(cgroupsOf(failing.Process.Pid)) > 0 {
		t.Errorf("a failed boot left %s or the cgroups %v", stray, cgroupsOf(failing.Process.Pid))
	}

	unprivileged := exec.Command(program, groupFile(t, program, "true"))
	unprivileged.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	unprivileged.Dir = filepath.Dir(program)
	if output, err := unprivileged.CombinedOutput(); err == nil || !strings.Contains(string(output), "needs root") {
		t.Errorf("without root: %v\n%s", err, output)
	}
}
