package main

import (
	"strings"
	"testing"
)

func TestGoExample(t *testing.T) {
	if text := output(t, "go", "run", "./examples/go/render"); !strings.Contains(text, "key: node.cilium.io/agent-not-ready") {
		t.Errorf("got:\n%s", text)
	}
}
