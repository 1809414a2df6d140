//go:build linux

package boot_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/udgen/udgen/conformance/boot"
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

// exception is a case in which the node's verdict cannot be known before launch.
type exception struct {
	// Warning is the code of the warning or note that udgen gives in place of an error.
	Warning string
	// Refused is set if udgen gives an error although the node joins, because the input is then not in effect.
	Refused bool
	Reason  string
}

// agree checks that udgen gives an error exactly if the node does not join.
func agree(t *testing.T, findings userdata.Findings, node boot.Result, excepted exception) {
	t.Helper()
	warned := slices.ContainsFunc(findings, func(f userdata.Finding) bool { return f.Code == excepted.Warning })
	switch refused := findings.Err() != nil; {
	case refused && node.Joined && !excepted.Refused:
		t.Errorf("FALSE ERROR: the node joined, and udgen says: %v", findings.Err())
	case !refused && !node.Joined && !warned:
		t.Errorf("MISS: %s failed, and udgen says: %v\n%s", node.Failure, findings, node.Log)
	}
}
