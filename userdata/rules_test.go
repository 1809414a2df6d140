package userdata_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// change is one step from a valid config, which has only the family AL2023 and the cluster's details.
type change func(*userdata.Config)

// validate gives the findings after a change. No change at all is nil.
func validate(c change) userdata.Findings {
	config := userdata.Config{Family: userdata.AL2023, Cluster: sample.Cluster()}
	if c != nil {
		c(&config)
	}
	return userdata.Validate(config)
}

func all(changes ...change) change {
	return func(config *userdata.Config) {
		for _, c := range changes {
			c(config)
		}
	}
}

func on(name userdata.Family, changes ...change) change {
	return all(func(c *userdata.Config) { c.Family = name }, all(changes...))
}

func target(t userdata.Target) change { return func(c *userdata.Config) { c.Target = t } }
func version(v string) change         { return func(c *userdata.Config) { c.Cluster.KubernetesVersion = v } }
func clusterName(name string) change  { return func(c *userdata.Config) { c.Cluster.Name = name } }
func endpoint(url string) change      { return func(c *userdata.Config) { c.Cluster.Endpoint = url } }
func clusterCA(ca string) change {
	return func(c *userdata.Config) { c.Cluster.CertificateAuthority = ca }
}
func cidr(network string) change            { return func(c *userdata.Config) { c.Cluster.ServiceCIDR = network } }
func dns(addresses ...string) change        { return func(c *userdata.Config) { c.Cluster.DNS = addresses } }
func flags(lines ...string) change          { return func(c *userdata.Config) { c.KubeletFlags = lines } }
func arguments(words ...string) change      { return func(c *userdata.Config) { c.BootstrapArgs = words } }
func fields(k userdata.Kubelet) change      { return func(c *userdata.Config) { c.Kubelet = k } }
func store(s userdata.InstanceStore) change { return func(c *userdata.Config) { c.InstanceStore = s } }
func compress(mode userdata.Compression) change {
	return func(c *userdata.Config) { c.Compression = mode }
}
func noCluster(c *userdata.Config)         { c.Cluster = userdata.Cluster{} }
func allowPlaceholders(c *userdata.Config) { c.AllowPlaceholders = true }

func label(key, value string) change {
	return func(c *userdata.Config) { c.Labels = map[string]string{key: value} }
}

func taints(texts ...string) change {
	return func(c *userdata.Config) { c.Taints = sample.Taints(texts...) }
}

func data(texts ...string) change {
	return func(c *userdata.Config) { c.UserData = sample.Documents(texts...) }
}

func document(d userdata.Document) change {
	return func(c *userdata.Config) { c.UserData = []userdata.Document{d} }
}

func postBootstrap(d userdata.Document) change {
	return func(c *userdata.Config) { c.PostBootstrap = []userdata.Document{d} }
}

// spec is a NodeConfig whose spec, in YAML's flow style, is on line 3.
func spec(flow string) string { return sample.NodeConfig + "spec: " + flow + "\n" }

// dropIn is a script that writes such a NodeConfig for nodeadm, with the spec on line 5.
func dropIn(flow string) change {
	return data(bash + "cat > /etc/eks/nodeadm.d/50-own.yaml <<'EOF'\n" + spec(flow) + "EOF\n")
}

func encoded(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

const (
	bash    = "#!/bin/bash\n"
	windows = userdata.Windows2022
	ipv6    = "fd00::/108"
)

// scriptOf is a script of exactly that many bytes.
func scriptOf(size int) string {
	const start = bash + "date\n"
	return start + strings.Repeat("#", size-len(start)-1) + "\n"
}

// rules is a table whose rows have the same finding.
type rules []struct {
	name         string
	wrong, right change
	says         string
}

func (table rules) give(t *testing.T, want string) {
	t.Helper()
	var rows []expect.Rule[change]
	for _, row := range table {
		rows = append(rows, expect.Rule[change]{Name: row.name, Wrong: row.wrong, Want: want, Says: row.says, Right: row.right})
	}
	expect.Rules(t, validate, rows)
}

// noise is text that gzip cannot shorten by more than a quarter.
func noise(size int) string {
	random := sample.NewRandom(1)
	bytes := make([]byte, size*3/4)
	for i := range bytes {
		bytes[i] = byte(random.Uint32())
	}
	return encoded(string(bytes))
}
