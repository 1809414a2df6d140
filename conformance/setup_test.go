package conformance

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// startMetadata is a metadata service that wants a token, and fails once before it gives one.
func startMetadata(t *testing.T) {
	var hasFailed atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		switch {
		case !hasFailed.Swap(true):
			w.WriteHeader(http.StatusServiceUnavailable)
		case request.Method == http.MethodPut && request.Header.Get("X-Aws-Ec2-Metadata-Token-Ttl-Seconds") != "":
			_, _ = io.WriteString(w, "secret")
		case request.Header.Get("X-Aws-Ec2-Metadata-Token") != "secret":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			_, _ = io.WriteString(w, map[string]string{
				"/latest/meta-data/instance-life-cycle": "spot", "/latest/meta-data/hostile": "a' $(exit 1) --v=9",
				"/latest/meta-data/lines": "a\nb",
			}[request.URL.Path])
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL+"/")
}

// runAL2 runs each part in turn as cloud-init does, with its paths moved into a folder. It returns all that they write.
func runAL2(t *testing.T, result userdata.Result) (root, said string) {
	root = t.TempDir()
	for name, content := range map[string]string{
		"etc/eks/bootstrap.sh": "#!/bin/sh\necho \"$@\" >>" + root +
			"/console\n", "etc/yum.conf": "[main]\nproxy=old\n", "var/log/user-data.log": "",
		"bin/systemctl": "#!/bin/sh\n", "bin/logger": "#!/bin/sh\nexec cat >/dev/null\n", "console": "",
		"bin/update-ca-trust": "#!/bin/sh\necho trusted >>" + root + "/console\n",
	} {
		write(t, filepath.Join(root, name), content)
	}
	moved := strings.NewReplacer("/etc/", root+"/etc/", "/var/l", root+"/var/l", "tee /dev/console", "tee -a "+root+"/console",
		"/dev/console", "/dev/null")
	for _, part := range result.Parts {
		p := command(t, write(t, root+"/script", moved.Replace(part.Content))).in(root)
		p.Env = append(os.Environ(), "PATH="+root+"/bin:/usr/bin:/bin")
		_ = p.Run() // cloud-init goes on after a failure
	}
	return root, string(must(os.ReadFile(root + "/console"))(t))
}

func runWindows(t *testing.T, result userdata.Result) string {
	folder := t.TempDir()
	write(t, folder+"/Amazon/EKS/Start-EKSBootstrap.ps1", string(must(os.ReadFile("testdata/bootstrap_stand_in.ps1"))(t)))
	p := command(t, "pwsh", "-NoProfile", "-NonInteractive", "-File",
		write(t, folder+"/block.ps1", powerShellBlock.FindStringSubmatch(result.Text)[1]))
	p.Env = append(os.Environ(), "ProgramFiles="+folder, "TMPDIR="+folder)
	_ = p.Run() // what it writes tells the outcome
	return p.stdout.String()
}

func TestRequiredScriptsAndMetadataLabelsOnStandIns(t *testing.T) {
	for _, c := range []struct {
		family userdata.Family
		script string
		joins  bool
	}{
		{userdata.AL2, "#!/bin/sh\nexit 0\n", true}, {userdata.AL2, "#!/bin/sh\nfalse || exit 1\n", false},
		{userdata.Windows2022, "param($a)\n'it''s ’’'\nexit 0", true}, {userdata.Windows2022, "exit 2", false},
		{userdata.Windows2022, "throw 'no'", false}, {userdata.Windows2022, "Get-Item /missing\n'on'", false},
	} {
		t.Run(fmt.Sprint(c.family, c.script), func(t *testing.T) {
			startMetadata(t)
			config := userdata.Config{
				Family: c.family, Cluster: sample.Cluster(), Labels: map[string]string{"team": "ml"},
				MetadataLabels: map[string]string{"lifecycle": "instance-life-cycle", "a": "hostile", "b": "lines", "c": "missing"},
				UserData: append(sample.Documents(sample.NewRandom(1).Script(c.family, "first")),
					userdata.Document{Content: c.script, Required: true}),
			}
			result, said := must(userdata.Render(config))(t), ""
			if c.family.IsWindows() {
				said = runWindows(t, result)
			} else {
				_, said = runAL2(t, result)
			}
			equal(t, "the bootstrap ran", c.joins, strings.Contains(said, config.Cluster.Endpoint))
			if !c.joins {
				says(t, said, "the required script userData[1] failed")
				return
			}
			says(t, said, "no valid value for the label a",
				`--node-labels=lifecycle=spot --node-labels="karpenter.sh/do-not-sync-taints=true,team=ml"`)
			equal(t, "flags for labels", 2, strings.Count(said, "--node-labels"))
		})
	}
}

func TestBashSetsUpAL2(t *testing.T) {
	const exempted = "localhost,127.0.0.1,::1,169.254.169.254,fd00:ec2::254,.internal,10.100.0.0/16"
	const proxy = "http://me:p%40ss@[fd00::1]:3128"
	result := must(userdata.Render(userdata.Config{
		Family: userdata.AL2, Cluster: sample.Cluster(), Proxy: userdata.Proxy{HTTPS: proxy, NoProxy: []string{".corp"}},
		TrustedCAs: sample.Documents(sample.PEM), RegistryMirrors: map[string][]string{"*": {"https://m.example/v2/hub"}},
	}))(t)
	root, said := runAL2(t, result)
	says(t, said, "trusted\nprod ")
	for name, piece := range map[string]string{
		"/etc/yum.conf": "[main]\nproxy=" + proxy + "\n", "/etc/pki/ca-trust/source/anchors/udgen.pem": sample.PEM,
		"/var/lib/udgen/proxy.env":                                   "no_proxy=" + exempted + ",.corp\n",
		"/etc/containerd/certs.d/_default/hosts.toml":                "override_path = true",
		"/etc/systemd/system/cloud-final.service.d/udgen-proxy.conf": "/var/lib/udgen/proxy.env",
	} {
		says(t, string(must(os.ReadFile(root+name))(t)), piece)
	}
	command(t, "shellcheck", write(t, root+"/hook.sh", result.Parts[0].Content)).exits(t, 0)
}

func TestBashRunsBottlerocketsScriptsInOrder(t *testing.T) {
	script := func(content string, required bool) userdata.Document {
		return userdata.Document{Content: "#!/bin/sh\n" + content, BootstrapContainer: true, Required: required}
	}
	result := must(userdata.Render(userdata.Config{Family: userdata.Bottlerocket, Cluster: sample.Cluster(), UserData: []userdata.Document{
		script("echo one; false", false), script("echo two", true), script("echo three; false", true), script("echo four", false),
	}}))(t)
	says(t, result.Text, "essential = true")
	joined := must(base64.StdEncoding.DecodeString(regexp.MustCompile(`user-data = '(.*)'`).FindStringSubmatch(result.Text)[1]))(t)
	folder := t.TempDir()
	p := command(t, write(t, folder+"/script", strings.ReplaceAll(string(joined), "/tmp/", folder+"/")))
	equal(t, "output", "one\ntwo\nthree\n", p.exits(t, 1))
	says(t, p.stderr.String(), "userData[0] failed", "required script userData[2] failed")
}
