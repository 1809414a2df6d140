//go:build linux

package boot_test

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/internal/testing/sweep"
	"github.com/udgen/udgen/userdata"
)

// labs is twice the cores, as a boot spends half of its time waiting.
const labs = 4

var (
	pool  *boot.Pool
	boots atomic.Int64
)

func TestMain(m *testing.M) {
	boot.RunStage()
	var err error
	if pool, err = boot.Start(labs); err != nil {
		fmt.Fprintln(os.Stderr, "cannot boot nodes:", err)
		os.Exit(1)
	}
	code := m.Run()
	if err := pool.Close(); err != nil {
		fmt.Fprintln(os.Stderr, "cannot clean up:", err)
		code = 1
	}
	fmt.Println(boots.Load(), "nodes were booted")
	os.Exit(code)
}

func run(t *testing.T, request boot.Request) boot.Result {
	t.Helper()
	boots.Add(1)
	result, err := pool.Boot(request)
	// Once in some thousand starts kubelet crashes in a race of its own, and a real node would start it again.
	if err == nil && !result.Joined && strings.Contains(result.Log, "\ncreated by ") {
		result, err = pool.Boot(request)
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// on gives a group the lab's cluster, and a version.
func on(minor int, config userdata.Config) userdata.Config {
	config.Family = cmp.Or(config.Family, userdata.AL2023)
	config.Cluster = pool.Join(config.Cluster)
	config.Cluster.KubernetesVersion = fmt.Sprint("1.", minor)
	config.ImageRelease = boot.Release
	return config
}

// agree checks that udgen gives an error exactly if the node does not join.
func agree(t *testing.T, findings userdata.Findings, node boot.Result, excepted sweep.Exception) {
	t.Helper()
	if err := sweep.Disagreement(findings, node.Joined, excepted); err != nil {
		t.Errorf("%v\n%s\n%s", err, node.Failure, node.Log)
	}
}
