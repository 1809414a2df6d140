package inspect_test

import (
	"encoding/base64"
	"strconv"
	"testing"

	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/userdata"
)

func TestDescribeShowsEverySetting(t *testing.T) {
	node := userdata.Node{
		Family:          userdata.AL2,
		Size:            100,
		Cluster:         userdata.Cluster{Name: "prod", DNS: []string{"10.0.0.10", "10.0.0.11"}},
		Labels:          map[string]string{"b": "2", "a": "1"},
		Kubelet:         userdata.Kubelet{"kubeReserved": map[string]string{"cpu": "80m"}},
		KubeletFlags:    []string{"--v=2"},
		BootstrapArgs:   []string{"--use-max-pods", "false"},
		InstanceStore:   "raid0",
		Proxy:           userdata.Proxy{HTTPS: "http://proxy:3128", NoProxy: []string{"a", "b"}},
		RegistryMirrors: map[string][]string{"docker.io": {"https://mirror"}},
		MetadataLabels:  map[string]string{"zone": "placement/availability-zone"},
		Rest:            []userdata.Part{{ContentType: "text/cloud-config", Content: "locale: C"}},
		Scripts: []userdata.Script{
			{Name: "a.sh", Line: 7, Stage: userdata.BeforeBootstrap, Required: true, Content: "DB_PASSWORD=hunter2\n\necho \x1b\n"},
		},
	}

	const want = `Family:         AL2
Size:           100 of 16384 bytes
Cluster:        prod
Endpoint:       (not set)
CA:             (not set)
Service CIDR:   (not set)
DNS:            10.0.0.10, 10.0.0.11
Labels:         a=1
                b=2
Taints:         (none)
Kubelet:        kubeReserved.cpu: 80m
Kubelet flags:  --v=2
Bootstrap args: --use-max-pods false
Instance store: raid0
Setup:          metadataLabels.zone: placement/availability-zone
                proxy.https: http://proxy:3128
                proxy.noProxy: [a, b]
                registryMirrors.docker.io: [https://mirror]

Other configuration (text/cloud-config):
    locale: C

Script 1 of 1: a.sh, line 7, before the bootstrap, required
    DB_PASSWORD=(secret 1)

    echo �
`
	expect.Equal(t, "the description", want, inspect.Describe(node, new(secret.Masker)))
}

func TestDescribeShortensCertificates(t *testing.T) {
	ca := sample.Cluster().CertificateAuthority
	node := userdata.Node{
		Cluster:    sample.Cluster(),
		TrustedCAs: []string{sample.PEM},
		Scripts:    []userdata.Script{{Content: "bootstrap.sh --b64-cluster-ca " + ca}},
	}

	wantText(t, inspect.Describe(node, nil), "CA:             sha256:", "[kubernetes sha256:", "--b64-cluster-ca "+ca[:16]+"...\n")
}

func TestShortCAKeepsWhatIsNoCertificate(t *testing.T) {
	for _, ca := range []string{"", "${CA}", "$CA", userdata.Unknown} {
		expect.Equal(t, "the CA", ca, inspect.ShortCA(ca))
	}
}

func TestAGroupsSecretsAreHiddenWhereNothingShowsWhatTheyAre(t *testing.T) {
	const (
		password   = "kX9fQ2vLp7Zr4TbW"
		assignment = "#!/bin/sh\nDB_PASSWORD=" + password + "\n"
	)
	for _, line := range []string{
		"proxy: {https: 'http://me:" + password + "@proxy.example'}",
		"proxy: {https: 'http://me:" + password + "@${HOST}'}",
		"registryMirrors: {docker.io: ['https://me:" + password + "@mirror.example']}",
		"kubeletFlags: [--token=" + password + "]",
		"postBootstrap: [{content: " + strconv.Quote(assignment) + "}]",
		"userData: [{content: " + base64.StdEncoding.EncodeToString([]byte(assignment)) + "}]",
	} {
		var masker secret.Masker
		masker.Learn(func() []secret.Value {
			return inspect.ValuesOfGroups(load(t, nodeGroup(userdata.AL2023, line)).Groups...)
		})

		expect.Equal(t, line, "echo (secret 1)", masker.Message("echo "+password))
	}
}
