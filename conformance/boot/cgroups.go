//go:build linux

package boot

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const cgroupRoot = "/sys/fs/cgroup"

// hierarchy is one of the host's cgroup hierarchies.
type hierarchy struct {
	Controllers string // empty for the unified one
	Mount       string
	// Own is the folder of the cgroup that the caller is in.
	Own string
}

func ownHierarchies() ([]hierarchy, error) {
	membership, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, err
	}
	var all []hierarchy
	for line := range strings.Lines(string(membership)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		mount := filepath.Join(cgroupRoot, cmp.Or(strings.TrimPrefix(fields[1], "name="), "unified"))
		own := filepath.Join(mount, fields[2])
		if _, err := os.Stat(filepath.Join(own, "cgroup.procs")); err != nil {
			return nil, fmt.Errorf("the cgroups are not mounted as the sandbox expects: %w", err)
		}
		all = append(all, hierarchy{fields[1], mount, own})
	}
	return all, nil
}

// cgroups are children of the caller's own cgroups, one in each hierarchy, with one name.
type cgroups struct {
	Hierarchies []hierarchy
	Name        string
}

// enter makes them, and moves this process in.
func (c cgroups) enter() error {
	for _, h := range c.Hierarchies {
		child := filepath.Join(h.Own, c.Name)
		if err := os.Mkdir(child, 0o755); err != nil {
			return err
		}
		// A new cpuset takes no process until it has CPUs and memory nodes.
		for _, name := range []string{"cpuset.cpus", "cpuset.mems"} {
			if value, err := os.ReadFile(filepath.Join(h.Own, name)); err == nil && h.Controllers != "" {
				if err := os.WriteFile(filepath.Join(child, name), value, 0); err != nil {
					return err
				}
			}
		}
		if err := os.WriteFile(filepath.Join(child, "cgroup.procs"), []byte("0"), 0); err != nil {
			return err
		}
	}
	return nil
}

// remove takes them away with all that the node made below them.
func (c cgroups) remove() error {
	var errs []error
	for _, h := range c.Hierarchies {
		errs = append(errs, removeCgroup(filepath.Join(h.Own, c.Name)))
	}
	return errors.Join(errs...)
}

func removeCgroup(folder string) error {
	entries, err := os.ReadDir(folder)
	if os.IsNotExist(err) {
		return nil
	}

	for _, entry := range entries {
		if entry.IsDir() {
			if err := removeCgroup(filepath.Join(folder, entry.Name())); err != nil {
				return err
			}
		}
	}

	// The kernel may take a moment to release a process that has just ended.
	for range 500 {
		err = os.Remove(folder)
		if !errors.Is(err, unix.EBUSY) {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return err
}
