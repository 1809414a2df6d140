//go:build linux

// Command boot boots the AL2023 groups of some files, and prints what became of each node.
// It runs their scripts as root: the sandbox is no protection from a hostile one.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/nodegroup"
)

func main() {
	boot.RunStage()
	containerd := flag.Int("containerd", 2, "the major `version` of containerd: 1 or 2")
	flag.Parse()
	if err := run(flag.Args(), *containerd); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(paths []string, containerd int) (err error) {
	input, err := nodegroup.Load(paths, nodegroup.Options{})
	if err != nil {
		return err
	}
	pool, err := boot.Start(1)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pool.Close()) }()
	for _, group := range input.Groups {
		if failure := bootGroup(pool, group, containerd); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", group.ID(), failure))
		}
	}
	return err
}

func bootGroup(pool *boot.Pool, group *nodegroup.Group, containerd int) error {
	if !family.Of(group.Config.Family).HasNodeadm {
		return fmt.Errorf("only AL2023 can be booted, and this is %q", group.Config.Family)
	}

	group.Config.ImageRelease = boot.Release
	newest := slices.Max(boot.Minors)
	cluster := &group.Config.Cluster
	*cluster = pool.Join(*cluster)
	cluster.KubernetesVersion = cmp.Or(cluster.KubernetesVersion, fmt.Sprint("1.", newest))

	minor, _ := kubelet.Minor(cluster.KubernetesVersion)
	if !slices.Contains(boot.AllMinors, minor) {
		return fmt.Errorf("there is no kubelet %s to boot: use 1.%d to 1.%d", cluster.KubernetesVersion, boot.Minors[0], newest)
	}

	fmt.Printf("== %s: kubelet 1.%d, containerd %d\n%s", group.ID(), minor, containerd, present.Text(group.Validate(), false))
	data, _ := boot.UserData(group.Config)
	result, err := pool.Boot(boot.Request{Image: boot.Image{Minor: minor, Containerd: containerd}, UserData: data})
	if err != nil {
		return err
	}
	return printResult(result)
}

// printResult fails for a node that did not join.
func printResult(result boot.Result) error {
	fmt.Printf("Scripts: %s\n", strings.Join(result.Scripts, ", "))
	if result.Reboots > 0 {
		fmt.Printf("Reboots: %d\n", result.Reboots)
	}

	if !result.Joined {
		fmt.Printf("Log of %s:\n%s\n", result.Failure, present.PrintableLines(result.Log))
		return errors.New("the node did not join")
	}

	config, err := json.MarshalIndent(result.Config, "", "  ")
	fmt.Printf("Kubelet: %s\nLabels: %v\nTaints: %v\nThe node joined, and takes %s pods.\n", config, result.Labels, result.Taints,
		result.Pods)
	return err
}
