package userdata_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// padded is a config whose user data holds filler, as a comment or a value.
func padded(family userdata.Family, filler string) userdata.Config {
	document := map[userdata.Family]string{userdata.Bottlerocket: "[settings]\nmotd = '%s'\n", userdata.Windows2022: "# %s"}[family]
	if document == "" {
		document = "#!/bin/bash\n# %s\n"
	}
	config := userdata.Config{Family: family, UserData: []userdata.Document{{Name: "big.txt", Content: fmt.Sprintf(document, filler)}}}
	if family != userdata.Custom {
		config.Cluster = sample.Cluster()
	}
	return config
}

func gunzip(t *testing.T, data string) string {
	t.Helper()
	reader, err := gzip.NewReader(strings.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	plain, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return string(plain)
}

func TestSizeLimit(t *testing.T) {
	random, noise := sample.NewRandom(1), make([]byte, 22500)
	for i := range noise {
		noise[i] = byte(random.Uint32())
	}
	for _, family := range append([]userdata.Family{userdata.Custom}, sample.Families...) {
		t.Run(string(family), func(t *testing.T) {
			room := userdata.MaxSize - len(expect.Rendered(t, padded(family, "x")).Text) + 1
			if full := expect.Rendered(t, padded(family, strings.Repeat("x", room))); len(full.Data) != userdata.MaxSize ||
				full.Data != full.Text {
				t.Errorf("user data that just fits is %d bytes, or not plain", len(full.Data))
			}
			for _, size := range []int{room + 1, 30000} {
				result, err := userdata.Render(padded(family, strings.Repeat("x", size)))
				switch {
				case family == userdata.Custom || family.IsWindows():
					expect.Findings(t, result.Findings, []string{"error too-large"})
				case err != nil:
					t.Error(err)
				case gunzip(t, result.Data) != result.Text || result.Base64 != base64.StdEncoding.EncodeToString([]byte(result.Data)):
					t.Errorf("the three forms of %d bytes differ", size)
				}
			}
			expect.Findings(t, userdata.Validate(padded(family, base64.StdEncoding.EncodeToString(noise))), []string{"error too-large"},
				"16384", "big.txt", ": 300")
		})
	}
}

func TestCompression(t *testing.T) {
	config := padded(userdata.AL2023, "x")
	config.Compression = userdata.CompressAlways
	if result := expect.Rendered(t, config); gunzip(t, result.Data) != result.Text {
		t.Error("the gzip does not hold the text")
	}
	config = padded(userdata.AL2023, strings.Repeat("x", 30000))
	config.Compression = userdata.CompressNever
	expect.Findings(t, userdata.Validate(config), []string{"error too-large"})
	config.Compression, config.Target = "", userdata.EKSFragment
	expect.Findings(t, userdata.Validate(config), []string{"error too-large"}, "EKS cannot merge")
}

func TestEqualInputGivesEqualBytesAndStaysUnchanged(t *testing.T) {
	for _, family := range sample.Families {
		shared := sample.Typical(family)
		before, _ := json.Marshal(shared)
		want := expect.Rendered(t, shared).Text
		var running sync.WaitGroup
		for range 100 {
			running.Go(func() {
				// Go ranges over each map in a new order.
				for _, config := range []userdata.Config{shared, sample.Typical(family)} {
					if result, err := userdata.Render(config); err != nil || result.Text != want {
						t.Errorf("%s: another output, or an error: %v", family, err)
					}
				}
			})
		}
		running.Wait()
		if after, _ := json.Marshal(shared); !bytes.Equal(before, after) {
			t.Errorf("%s: Render changed its argument", family)
		}
	}
}

func TestEveryErrorIsReachable(t *testing.T) {
	_, err := userdata.Render(userdata.Config{
		Family: userdata.AL2023, Labels: map[string]string{"a b": "c"}, Taints: []userdata.Taint{{Key: "a", Effect: "Never"}},
		Cluster: userdata.Cluster{
			Name: "prod", Endpoint: "prod.example.com", CertificateAuthority: "bm90IGEgQ0E=", ServiceCIDR: "10.100.0.1",
		},
	})
	all, isList := errors.AsType[userdata.Findings](err)
	if first, isFinding := errors.AsType[userdata.Finding](err); !isList || !isFinding || first.Code != "cluster-invalid" {
		t.Fatalf("errors.As does not reach the findings of %v", err)
	}
	expect.Findings(t, all, []string{
		"error cluster-invalid", "error cluster-invalid", "error cluster-invalid", "error label-invalid", "error taint-invalid",
	},
		"cluster.endpoint", "cluster.certificateAuthority", "cluster.serviceCIDR", "taints[0]")
}

func TestClusterDetails(t *testing.T) {
	full := sample.Cluster()
	withDNS := userdata.Cluster{
		Name: full.Name, Endpoint: full.Endpoint, CertificateAuthority: full.CertificateAuthority, DNS: []string{"10.0.0.2"},
	}
	own := sample.NodeConfig + fmt.Sprintf("spec: {cluster: {name: own, apiServerEndpoint: %q, certificateAuthority: %s, cidr: "+
		"10.0.0.0/16}}", full.Endpoint, full.CertificateAuthority)
	for name, c := range map[string]struct {
		config userdata.Config
		want   []string
	}{
		"none": {userdata.Config{Family: userdata.AL2}, []string{"error cluster-incomplete"}},
		"placeholders": {userdata.Config{Family: userdata.AL2, AllowPlaceholders: true},
			[]string{"warning cluster-placeholder"}},
		"some are never enough": {userdata.Config{Family: userdata.AL2, AllowPlaceholders: true,
			Cluster: userdata.Cluster{Endpoint: full.Endpoint}}, []string{"error cluster-incomplete"}},
		"DNS for a CIDR":         {userdata.Config{Family: userdata.AL2, Cluster: withDNS}, nil},
		"nodeadm needs the CIDR": {userdata.Config{Family: userdata.AL2023, Cluster: withDNS}, []string{"error cluster-incomplete"}},
		"from the user's own":    {userdata.Config{Family: userdata.AL2023, UserData: sample.Documents(own)}, nil},
		"a fragment takes none":  {userdata.Config{Family: userdata.AL2023, Target: userdata.EKSFragment}, nil},
		"settings beat user data": {
			userdata.Config{Family: userdata.AL2023, Cluster: userdata.Cluster{Name: "prod"}, UserData: sample.Documents(own)},
			[]string{"warning setting-overridden:3"},
		},
	} {
		t.Run(name, func(t *testing.T) { expect.Findings(t, userdata.Validate(c.config), c.want) })
	}
}

func TestEveryFormOfTheCA(t *testing.T) {
	config := userdata.Config{Family: userdata.AL2023, Cluster: sample.Cluster()}
	want, encoded := expect.Rendered(t, config).Text, config.Cluster.CertificateAuthority
	for _, config.Cluster.CertificateAuthority = range []string{
		sample.PEM, strings.ReplaceAll(sample.PEM, "\n", "\r\n"), strings.TrimSpace(sample.PEM),
		encoded[:64] + "\n  " + encoded[64:] + "\n", encoded[:64] + " " + encoded[64:],
	} {
		if expect.Rendered(t, config).Text != want {
			t.Errorf("another output for %q", config.Cluster.CertificateAuthority)
		}
	}
}

func TestCustom(t *testing.T) {
	const script = "#!/bin/bash\r\n/etc/eks/bootstrap.sh prod --kubelet-extra-args '--node-labels=a=b'\r\n"
	custom := func(document string, change func(*userdata.Config)) userdata.Config {
		config := userdata.Config{Family: userdata.Custom, UserData: sample.Documents(document), Labels: map[string]string{"a": "b"}}
		change(&config)
		return config
	}
	result := expect.Rendered(t, custom(script, func(*userdata.Config) {}))
	expect.Findings(t, result.Findings, nil)
	if result.Data != script {
		t.Errorf("the bytes changed: %q", result.Data)
	}
	expect.Findings(t, userdata.Validate(custom(script, func(c *userdata.Config) { c.Taints = sample.Taints("gpu:NoSchedule") })),
		[]string{"warning setting-not-found"}, "gpu:NoSchedule")
	expect.Findings(t, userdata.Validate(custom(script,
		func(c *userdata.Config) { c.Target, c.Labels = userdata.Karpenter, map[string]string{"c": "d"} })),
		[]string{"warning setting-not-found"}, "karpenter.sh/unregistered")
	expect.Findings(t, userdata.Validate(custom(script, func(c *userdata.Config) { c.ImageFamily = userdata.Bottlerocket })),
		[]string{"error format-wrong:1"})
	expect.Findings(t, userdata.Validate(custom("#!/bin/bash\n/etc/eks/bootstrap.sh prod --use-max-pods=false\n",
		func(c *userdata.Config) { c.Labels = nil })),
		[]string{"error bootstrap-arg:2"}, "ignores")
	expect.Findings(t, userdata.Validate(userdata.Config{Family: userdata.Custom}), []string{"error family-unsupported"})
}

func TestIgnoreAndStrict(t *testing.T) {
	all := userdata.Findings{
		{Severity: userdata.Error, Code: "a"}, {Severity: userdata.Warning, Code: "a"}, {Severity: userdata.Warning, Code: "b"},
		{Severity: userdata.Note, Code: "c"},
	}
	if got, _ := expect.Brief(all.Ignore("a").Strict()); strings.Join(got, ",") != "error a,error b" {
		t.Errorf("got %v", got)
	}
}

func BenchmarkRender(b *testing.B) {
	for _, family := range sample.Families {
		b.Run(string(family), func(b *testing.B) {
			for config := sample.Typical(family); b.Loop(); {
				if result, err := userdata.Render(config); err != nil || len(result.Findings) > 0 {
					b.Fatal(result.Findings)
				}
			}
		})
	}
}
