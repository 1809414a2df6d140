package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestUserdataStaysLight(t *testing.T) {
	imports := output(t, "go", "list", "-deps", "./userdata")
	if banned := regexp.MustCompile(`(?m)^.*(aws|k8s\.io|cobra|pflag).*$|^(net/http|os/exec)$`).FindAllString(imports, -1); banned != nil || !strings.Contains(imports, "yaml.v3") {
		t.Errorf("userdata imports %v", banned)
	}
	if module := output(t, "go", "mod", "edit", "-print"); strings.Contains(module, "k8s.io") || !strings.Contains(module, "cobra") {
		t.Errorf("the root module must name no k8s.io module:\n%s", module)
	}
}

func TestGoExample(t *testing.T) {
	if text := output(t, "go", "run", "./examples/go/render"); !strings.Contains(text, "key: node.cilium.io/agent-not-ready") {
		t.Errorf("got:\n%s", text)
	}
}
