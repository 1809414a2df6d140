//go:build linux

package boot_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/udgen/udgen/conformance/boot"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/testing/sweep"
	"github.com/udgen/udgen/internal/verb/convert"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

const kubeletLog = "/var/log/boot/kubelet.service.log"

func bootSetup(t *testing.T, config userdata.Config, request boot.Request) boot.Result {
	t.Helper()
	if request.Containerd == 1 {
		config = on(32, config)
		config.ImageRelease = "" // which tells udgen the version of containerd, so that it would refuse what is meant to fail
	} else {
		config = on(newest, config)
	}

	minor, _ := kubelet.Minor(config.Cluster.KubernetesVersion)
	request.Image = boot.Image{Minor: minor, Containerd: cmp.Or(request.Containerd, 2)}
	request.UserData, request.Files = []byte(expect.Rendered(t, config).Data), append(request.Files, kubeletLog)
	return run(t, request)
}

func required(script string) userdata.Document {
	return userdata.Document{Content: "#!/bin/sh\n" + script + "\n", Required: true}
}

func TestARequiredScriptKeepsTheNodeOut(t *testing.T) {
	for name, c := range map[string]struct {
		documents     []userdata.Document
		skipCloudInit bool
		says          string
	}{
		"it fails": {documents: []userdata.Document{required("true"), required("false || exit 1")}, says: "script userData[1] failed"},
		"it never runs": {
			documents: append(sample.Documents("#!/bin/sh\nkill -9 $PPID\n"), required("true")),
			says:      "script userData[1] failed or did not run",
		},
		"cloud-init never runs": {documents: []userdata.Document{required("true")}, skipCloudInit: true, says: "udgen/required/passed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := userdata.Config{UserData: c.documents}
			node := bootSetup(t, config, boot.Request{SkipCloudInit: c.skipCloudInit})
			if node.Joined || node.Labels != nil || !strings.Contains(node.Files[kubeletLog], c.says) {
				t.Errorf("joined: %v; %s failed, and kubelet's unit says:\n%s", node.Joined, node.Failure, node.Files[kubeletLog])
			}
		})
	}
}

// pull asks containerd for an image as kubelet does. The bytes are gRPC's frame, and a PullImageRequest.
const pull = `#!/bin/bash
printf '\0\0\0\0\x1a\n\x18\n\x16registry.example/app:1' | curl -s -m 4 --http2-prior-knowledge \
  --unix-socket /run/containerd/containerd.sock -H 'content-type: application/grpc' \
  --data-binary @- http://containerd/runtime.v1.ImageService/PullImage
echo pulled
`

func TestTheWholeSetup(t *testing.T) {
	const mirror, proxy, dnf = "mirror /v2/app/manifests/1?ns=registry.example", "proxy registry.example:443", "/etc/dnf/dnf.conf"
	const own = sample.NodeConfig + "spec: {kubelet: {flags: [--node-labels=own=1], config: {maxPods: 40}}}\n"
	ca, _ := base64.StdEncoding.DecodeString(pool.Join(userdata.Cluster{}).CertificateAuthority)
	for name, c := range map[string]struct {
		containerd int
		ca         string
		requests   []string
	}{
		"containerd 1": {1, string(ca), []string{mirror, proxy}},
		"containerd 2": {2, string(ca), []string{mirror, proxy}},
		"another CA":   {2, sample.PEM, []string{proxy}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := bootSetup(t, userdata.Config{
				Proxy: userdata.Proxy{HTTPS: boot.ProxyURL}, TrustedCAs: sample.Documents(c.ca),
				RegistryMirrors: map[string][]string{"registry.example": {boot.MirrorURL}}, Labels: map[string]string{"team": "ml"},
				MetadataLabels: map[string]string{
					"node.kubernetes.io/lifecycle": "instance-life-cycle", "invalid": "security-groups", "missing": "public-ipv4",
				},
				UserData:      append(sample.Documents(own), required(`echo "proxy=$https_proxy"`)),
				PostBootstrap: sample.Documents(pull),
			}, boot.Request{Image: boot.Image{Containerd: c.containerd}, Files: []string{dnf}})
			if !node.Joined {
				t.Fatalf("%s failed:\n%s", node.Failure, node.Log)
			}
			expect.Equal(t, "labels", map[string]string{"node.kubernetes.io/lifecycle": "spot", "team": "ml", "own": "1"},
				lo.PickByKeys(node.Labels, []string{"node.kubernetes.io/lifecycle", "team", "own", "invalid", "missing"}))
			expect.Equal(t, "pods", "40", node.Pods)
			expect.Equal(t, "requests", c.requests, lo.Uniq(node.Requests))
			expect.Equal(t, "dnf", "[main]\nproxy="+boot.ProxyURL+"\ngpgcheck=1\n", node.Files[dnf])
			if !strings.Contains(node.Output, "proxy="+boot.ProxyURL) || !strings.Contains(node.Output, "pulled") {
				t.Errorf("the scripts wrote:\n%s", node.Output)
			}
		})
	}
}

func TestAClassThatIsConvertedBootsWithTheSameSettings(t *testing.T) {
	for _, name := range []string{"al2.yaml", "custom.yaml"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			load := func(contents map[string]string) (nodegroup.Input, error) {
				return nodegroup.Load([]string{filepath.Join(sample.Root(), "testdata", "rewrite", name)}, nodegroup.Options{
					Contents: contents, Override: func(g *nodegroup.Group) { g.Config.AllowPlaceholders = true },
				})
			}
			before, _ := load(nil)
			edits, findings, err := convert.Rewrite(before, "", userdata.AL2023, load)
			if len(edits) != 1 {
				t.Fatal(findings, err)
			}
			after, _ := load(map[string]string{edits[0].Path: edits[0].After})
			pool := before.Groups[0].Config
			old, node := expect.Inspected(t, expect.Rendered(t, pool).Text), bootGroup(t, after.Groups[0].Config, 2, sweep.Exception{})
			labels := lo.Assign(old.Labels, pool.Labels)
			expect.Equal(t, "labels", labels, lo.PickByKeys(node.Labels, lo.Keys(labels)))
			expect.Equal(t, "taints", lo.Union(old.Taints, pool.Taints), node.Taints)
			expect.Equal(t, "pods", fmt.Sprint(old.Kubelet["maxPods"]), node.Pods)
		})
	}
}
