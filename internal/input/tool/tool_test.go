package tool

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"program": program}) }

// program does what its first argument says.
func program() {
	switch os.Args[1] {
	case "tell":
		folder, _ := os.Getwd()
		content, _ := os.ReadFile("a/b.txt")
		fmt.Printf("%s|%q|%s|%s", content, os.Args[2:], os.Getenv("HELM_DEBUG"), folder)
	case "fail":
		folder, _ := os.Getwd()
		fmt.Fprintf(os.Stderr, "a warning\nError: %s%ca.yaml\n  is wrong\n\nUse --debug flag\n", folder, os.PathSeparator)
		os.Exit(1)
	case "hang":
		time.Sleep(time.Hour)
	case "flood":
		for line := strings.Repeat("x", 1<<20); ; {
			fmt.Println(line)
		}
	}
}

func TestAProgramGetsOnlyItsJob(t *testing.T) {
	t.Setenv("HELM_DEBUG", "true")
	said, err := Run(Job{Program: "program", Args: []string{"tell", "a b; $(c)"}, Files: map[string]string{"a/b.txt": "text"}})

	folder, found := strings.CutPrefix(said, `text|["a b; $(c)"]||`)
	if err != nil || !found {
		t.Fatalf("it said %q, with the error %v", said, err)
	}
	if _, err := os.Stat(folder); !os.IsNotExist(err) {
		t.Errorf("its folder is left: %v", err)
	}
}

func TestAFailureHasTheProgramsOwnMessage(t *testing.T) {
	if _, err := Run(Job{Program: "program", Args: []string{"fail"}}); err == nil || err.Error() != "a.yaml is wrong" {
		t.Errorf("the error is %v", err)
	}
	if _, err := Run(Job{Program: "no-such-program"}); !errors.Is(err, ErrMissing) {
		t.Errorf("the error is %v", err)
	}
}

func TestNoFileIsWrittenOutsideTheFolder(t *testing.T) {
	_, err := Run(Job{Program: "program", Args: []string{"tell"}, Files: map[string]string{"../a": ""}})
	if err == nil || !strings.Contains(err.Error(), "no name for a file") {
		t.Errorf("the error is %v", err)
	}
}

func TestLimits(t *testing.T) {
	if _, err := runWithin(Job{Program: "program", Args: []string{"hang"}}, time.Millisecond); !errors.Is(err, ErrLimit) {
		t.Errorf("a program that hangs gives %v", err)
	}

	_, err := runWithin(Job{Program: "program", Args: []string{"flood"}}, time.Hour)
	if !errors.Is(err, ErrLimit) || !strings.Contains(err.Error(), "32 MiB") {
		t.Errorf("a program that prints without end gives %v", err)
	}
}
