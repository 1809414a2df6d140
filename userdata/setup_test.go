package userdata_test

import (
	"encoding/pem"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/userdata"
)

func requiredScript(name userdata.Family, content string) userdata.Document {
	if !name.IsWindows() {
		content = "#!/bin/sh\n" + content
	}
	return userdata.Document{Content: content, Required: true, BootstrapContainer: name == userdata.Bottlerocket}
}

// withSetup gives a group every such setting that its family and target support.
func withSetup(config userdata.Config) userdata.Config {
	f := family.Of(config.Family)
	config.UserData = []userdata.Document{requiredScript(config.Family, "echo 'it'\n")}
	if f.NetworkSetup {
		config.Proxy = userdata.Proxy{HTTPS: "http://proxy.corp.example:3128", NoProxy: []string{"10.0.0.0/16", ".corp.example"}}
		config.TrustedCAs = sample.Documents(sample.PEM)
		config.RegistryMirrors = map[string][]string{"docker.io": {"https://mirror.corp.example"}}
	}
	if f.MetadataLabels && (f.HasNodeadm || config.Target != userdata.EKSFragment) {
		config.MetadataLabels = map[string]string{"node.kubernetes.io/lifecycle": "instance-life-cycle"}
	}
	return config
}

func TestTheSetupIsSmallAndReadsBack(t *testing.T) {
	for _, name := range sample.Families {
		for _, target := range []userdata.Target{userdata.SelfManaged, userdata.EKSFragment} {
			plain := userdata.Config{Family: name, Target: target, Cluster: sample.Cluster()}
			config := withSetup(plain)
			result := expect.Rendered(t, config)
			expect.Findings(t, result.Findings, nil)
			if added := len(result.Text) - len(expect.Rendered(t, plain).Text) - len(config.TrustedCAs)*len(sample.PEM); added > 4096 {
				t.Errorf("%s: the setup adds %d bytes", name, added)
			}
			node, err := userdata.InspectOn(result.Text, userdata.Host{Family: name, Target: target})
			if err != nil {
				t.Fatal(err)
			}
			expect.Findings(t, node.Findings, nil)
			expect.Equal(t, "proxy", config.Proxy.HTTPS, node.Proxy.HTTP)
			expect.Equal(t, "CAs", len(config.TrustedCAs), len(node.TrustedCAs))
			expect.Equal(t, "mirrors", config.RegistryMirrors, node.RegistryMirrors)
			expect.Equal(t, "labels", config.MetadataLabels, node.MetadataLabels)
			expect.Equal(t, "the rest", nil, node.Rest)
			expect.Equal(t, "flags", nil, node.KubeletFlags)
			expect.Equal(t, "required", true, node.Scripts[0].Required)
			expect.Equal(t, "scripts", []string{config.UserData[0].Content}, expect.Scripts(node, userdata.BeforeBootstrap))
		}
	}
}

// These values stand unquoted in scripts, so none may be accepted with a character that a shell or sed acts on.
func TestTheSetupsTextStaysText(t *testing.T) {
	var accepted atomic.Int64
	t.Cleanup(func() { expect.Equal(t, "enough are accepted", true, accepted.Load() > 1000) })
	forEachSeed(t, func(t *testing.T, random sample.Random, config userdata.Config) {
		for setting, set := range map[string]func(c *userdata.Config, s string){
			"proxy":    func(c *userdata.Config, s string) { c.Proxy.HTTPS = "http://" + s },
			"password": func(c *userdata.Config, s string) { c.Proxy.HTTPS = "http://me:" + s + "@a" },
			"noProxy":  func(c *userdata.Config, s string) { c.Proxy.NoProxy = []string{s} },
			"registry": func(c *userdata.Config, s string) { c.RegistryMirrors = map[string][]string{s: {"https://a"}} },
			"mirror":   func(c *userdata.Config, s string) { c.RegistryMirrors = map[string][]string{"a": {"https://a/" + s}} },
			"key":      func(c *userdata.Config, s string) { c.MetadataLabels = map[string]string{s: "a"} },
			"path":     func(c *userdata.Config, s string) { c.MetadataLabels = map[string]string{"a": s} },
			"script": func(c *userdata.Config, s string) {
				c.UserData = []userdata.Document{requiredScript(c.Family, "# "+s+"\n# UDGEN_EOF\n")}
			},
		} {
			changed, hostile := withSetup(config), random.Hostile()
			set(&changed, hostile)
			result, err := userdata.Render(changed)
			if err != nil {
				continue
			}
			accepted.Add(1)
			node := expect.Inspected(t, result.Text)
			scripts := expect.Scripts(node, userdata.BeforeBootstrap)
			expect.Equal(t, "scripts", []string{text.Decode(changed.UserData[0].Content)}, scripts)
			isInert := text.IsMadeOf(hostile, "-._~%:@/[]") && strings.Contains(fmt.Sprint(inspect.Setup(node)), hostile)
			if (setting != "script" && !isInert) || node.Cluster.Name != config.Cluster.Name {
				t.Errorf("%s takes %q, and inspect reads %v", setting, hostile, inspect.Setup(node))
			}
		}
	})
}

func TestCertificatesAsPeopleSaveThem(t *testing.T) {
	render := func(contents ...string) string {
		return expect.Rendered(t, userdata.Config{Family: userdata.AL2, Cluster: sample.Cluster(),
			TrustedCAs: sample.Documents(contents...)}).Text
	}
	block, _ := pem.Decode([]byte(sample.PEM))
	for _, saved := range []string{
		text.BOM + strings.ReplaceAll(sample.PEM, "\n", "\r\n"), "subject=CN=é\n" + sample.PEM + sample.PEM, string(block.Bytes),
		"  " + strings.ReplaceAll(strings.TrimSpace(sample.PEM), "\n", " \n  "),
	} {
		expect.Equal(t, "user data", render(sample.PEM), render(saved))
	}
}
