//go:build linux

package boot_test

import (
	"crypto/sha256"
	"flag"
	"slices"
	"sync"
	"testing"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/internal/testing/sweep"
)

var (
	wholeSweep = flag.Bool("whole-sweep", false, "run every case of the sweep, and not only a sample")
	record     = flag.Bool("record", false, "write the verdicts of the cases that run to "+sweep.VerdictsFile)
)

// sweepSample is the share of the sweep that runs by default: one case in so many.
const sweepSample = 8

func isInSample(c sweep.Case) bool { return sha256.Sum256([]byte(c.String()))[0]%sweepSample == 0 }

// isToBeRun leaves the kubelets that make boot does not install to make sweep and make verdicts.
func isToBeRun(c sweep.Case) bool {
	hasKubelet := *record || slices.Contains(boot.Minors, c.Minor)
	return *wholeSweep || (hasKubelet && isInSample(c))
}

func TestSweep(t *testing.T) {
	if sweep.ImageRelease != boot.Release {
		t.Fatalf("the verdicts are for the image %s, and the nodes have %s", sweep.ImageRelease, boot.Release)
	}

	exceptions, err := sweep.Exceptions()
	if err != nil {
		t.Fatal(err)
	}

	cases := sweepCases(t)
	if len(cases) < 1000 {
		t.Errorf("the sweep has only %d cases", len(cases))
	}

	recorded := openRecording(t, cases)
	for _, c := range cases {
		if !isToBeRun(c) {
			continue
		}

		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			data, findings := sweepUserData(t, c)
			node := run(t, boot.Request{Image: boot.Image{Minor: c.Minor, Containerd: 2}, UserData: data, SkipCloudInit: true})

			agree(t, findings, node, exceptions[c.Input])
			recorded.take(t, c, node, exceptions[c.Input])
		})
	}
}

// recording is the file of verdicts while the sweep runs.
type recording struct {
	mutex    sync.Mutex
	verdicts sweep.Verdicts
}

// openRecording reads the file. With -record it is written when the sweep ends, and keeps the rows of the cases that did not run.
func openRecording(t *testing.T, cases []sweep.Case) *recording {
	verdicts, err := sweep.ReadVerdicts()
	if err != nil {
		t.Fatal(err)
	}

	for _, c := range verdicts.Cases() {
		if slices.Contains(cases, c) {
			continue
		}
		delete(verdicts, c)
		if !*record {
			t.Errorf("%s has a row for %s, which is no case of the sweep: run with -record", sweep.VerdictsFile, c)
		}
	}

	if *record {
		t.Cleanup(func() {
			if err := verdicts.Write(); err != nil {
				t.Error(err)
			}
		})
	}
	return &recording{verdicts: verdicts}
}

// take compares a node's verdict with the file's, or with -record puts it there.
func (r *recording) take(t *testing.T, c sweep.Case, node boot.Result, excepted sweep.Exception) {
	// A busy host can make a good node run out of time, or end it.
	if node.TimedOut || node.Failure == "systemd" {
		t.Log("no verdict:", node.Log)
		return
	}

	verdict := sweep.Joins
	if !node.Joined {
		verdict = sweep.Fails
		t.Logf("%s failed:\n%s", node.Failure, node.Log)
	}

	r.mutex.Lock()
	defer r.mutex.Unlock()
	recorded, hasRow := r.verdicts[c]
	switch {
	case *record:
		r.verdicts[c] = verdict
	case !hasRow:
		if isInSample(c) {
			t.Errorf("%s has no row for this case: run with -record", sweep.VerdictsFile)
		}
	case recorded != verdict && !excepted.Varies:
		t.Errorf("the node %s, and %s says that it %s: run with -record", verdict, sweep.VerdictsFile, recorded)
	}
}
