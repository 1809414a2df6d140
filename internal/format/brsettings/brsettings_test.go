package brsettings_test

import (
	"encoding/base64"
	"encoding/pem"
	"os"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/brsettings"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// withHoles makes a hole of each $NAME.
func withHoles(s string) string {
	return os.Expand(s, func(name string) string { return text.Hole("${" + name + "}") })
}

// rule is a row whose two inputs differ only in what they put for the @ of a template.
func rule(template, wrong, right, want, says string) expect.Rule[string] {
	return expect.Rule[string]{
		Name:  says,
		Wrong: withHoles(strings.Replace(template, "@", wrong, 1)),
		Right: withHoles(strings.Replace(template, "@", right, 1)),
		Want:  want,
		Says:  says,
	}
}

const (
	settings   = "[settings]\n"
	kubernetes = "[settings.kubernetes]\n"

	invalid   = "error bottlerocket-invalid:"
	unknownTo = "warning bottlerocket-unknown:"
	ignored   = "warning bottlerocket-ignored:"
	unchecked = "note value-unchecked:"
)

// on checks documents, with a line of dashes between them, for a release.
func on(release brsettings.Release) func(string) userdata.Findings {
	return expect.InText(func(r *finding.Report, at finding.Place, content string) {
		var documents []*brsettings.Document
		merged := tree.NewMap()
		for source := range strings.SplitSeq(content, "---\n") {
			if document := brsettings.Read(r, at, source, brsettings.Destination{Release: release}); document != nil {
				documents = append(documents, document)
				merged.Overlay(document.Root, nil)
			}
		}
		brsettings.CheckComplete(r, documents, merged, release)
		brsettings.CheckCommands(r, documents, merged, release)
	})
}

func read(content string) *brsettings.Document {
	return brsettings.Read(new(finding.Report), finding.Start(&finding.Source{}), withHoles(content), brsettings.Destination{})
}

func encoded(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func bundleOf(der string) string {
	return encoded(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte(der)})))
}

func TestDocuments(t *testing.T) {
	expect.Rules(t, on(0), []expect.Rule[string]{
		rule("# a\n@", "", settings, "error format-wrong:1", "settings table"),
		rule("settings = @", "1", "{}", "error format-wrong:1", "[settings.kubernetes]"),
		rule(settings+"[@kernel]", "", "settings.", unknownTo+"2", "did you mean settings.kernel"),
		rule(kubernetes+"node-labels.a = @", "true", "'true'", invalid+"2", "quote it"),
		rule(kubernetes+"node-taints.a = ['@NoSchedule']", "", ":", "error taint-invalid:2", "the colon stays"),
		rule(kubernetes+"node-taints.a = @", "[]", "'b:NoSchedule'", invalid+"2", "at least one"),
		rule(settings+"container-registry.mirrors = [{registry = 'a', @ = ['b']}]", "endpoints", "endpoint", invalid+"2", "no key"),
	})
}

func TestValues(t *testing.T) {
	value := func(template, wrong, right, says string) expect.Rule[string] {
		return rule(settings+template, wrong, right, invalid+"2", says)
	}
	letters := func(count int) string { return strings.Repeat("a", count) }
	longHost := strings.Repeat(letters(49)+".", 5)
	const bundle = "pki.a = {trusted = true, data = '@'}"

	expect.Rules(t, on(0), []expect.Rule[string]{
		value("kubernetes.log-level = @", "256", "255", "from 0 to 255"),
		value("kubernetes.max-pods = @", "-1", "0", "from 0 to"),
		value("kubernetes.event-qps = @", "2147483648", "2147483647", "to 2147483647"),
		value("updates.seed = @", "4294967296", "4294967295", "to 4294967295"),
		value("kubernetes.image-gc-high-threshold-percent = '@'", "101", "100", "from 0 to 100"),
		value("kubernetes.eviction-hard.'memory.available' = '@%'", "100", "99.9", "below 100%"),
		value("kubernetes.eviction-hard.'@' = '1Gi'", "memory", "memory.available", "quoted and among"),
		value("kubernetes.shutdown-grace-period = '@'", "1s1m", "1m1s", "a duration"),
		value("kubernetes.shutdown-grace-period = '@'", "", "0s", "such as 1m30s"),
		value("kubernetes.cluster-domain = '@a'", ".", "", "start with a dot"),
		value("kubernetes.cluster-domain = '10.0.0.@'", "1", "a", "a domain"),
		value("kubernetes.cluster-domain = 'a@b'", " ", ".", "cluster-domain"),
		value("kubernetes.node-ip = '10.0.0.@'", "256", "255", "an IP address"),
		value("kubernetes.memory-manager-reserved-memory.0 = {enabled = true, memory = '1@'}", "GB", "Gi", "a quantity"),
		value(`aws.region = "a@b"`, `\n`, " ", "one line"),
		value("aws.config = '@'", "a!", "", "must be base64"),
		value("aws.config = 'YWJj@YWJj'", " ", "", "aws.config"),
		value("image-verifier-plugins.notation.trustpolicy = '@'", encoded("{"), encoded("{}"), "a JSON document"),
		value("updates.version-lock = '@'", "1.50", "v1.50.0", "a release such as"),
		value("updates.version-lock = '@'", "newest", "latest", "must be latest"),
		value("host-containers.a = {source = 'docker.io/a@:1'}", " ", "", "the name of an image"),
		value("host-containers.@ = {}", letters(77), letters(76), "1 to 76"),
		value("host-containers.a@b = {}", "_", "-", "letters, digits and '-'"),
		value("network.https-proxy = 'http://@'", "", "me:1", "a URL"),
		value("network.https-proxy = '@'", "a b", "proxy:3128", "https-proxy"),
		value("network.hostname = '@'", "A", "a", "lower-case"),
		value("network.hostname = '@a'", "-", "a-", "a host name"),
		value("network.hostname = '@'", letters(64), letters(63), "hostname must be"),
		value("network.hostname = '@'", longHost+letters(4), longHost+letters(3), "network.hostname"),
		value("network.hosts = [['10.0.0.1'@]]", "", ", ['db']", "an address and its names"),
		value("network.hosts = [[@, ['db']]]", "'db'", "'::1'", "hosts[0]"),
		value("network.hosts = [['::1', @]]", "'db'", "['db']", "db.internal"),
		value("network.hosts = [['::1', ['@']]]", "DB", "db", "its names"),
		value("kernel.modules.@ = {}", letters(57), letters(56), "up to 56"),
		value("kernel.sysctl.@ = '1'", letters(129), letters(128), "the name of a sysctl"),
		value("kernel.sysctl.'@a' = '1'", "/", "a/", "sysctl.'/a'"),
		value("kernel.sysctl.'@a' = '1'", ".", "a.", "sysctl.'.a'"),
		value("kernel.sysctl.'a.@b' = '1'", ".", "", "sysctl.'a..b'"),
		value("boot.kernel-parameters.'a.@' = []", "", "b", "joined by dots"),
		value("boot.kernel-parameters.a = ['@']", "é", "e", "printable ASCII"),
		value(`boot.kernel-parameters.a = ["'@"]`, `\"`, "'", "one kind of quote"),
		value("bootstrap-commands.a = {mode = 'once', commands = [[@, 'get']]}", "'ls'", "'apiclient'", "starts with apiclient"),
		value("bootstrap-commands.a = {mode = 'once', commands = [@]}", "[]", "", "commands[0]"),
		value("oci-defaults.resource-limits.max-open-files = {soft-limit = @, hard-limit = 'unlimited'}", "-2", "-1", "from -1"),
		value("oci-defaults.capabilities.@ = true", "sys_admin", "sys-admin", "capabilities.sys_admin"),
		value("kubelet-device-plugins.nvidia.device-list-strategy = @", "'env'", "['envvar']", "volume-mounts"),
		value("kubelet-device-plugins.nvidia.mps.replicas = @", "49", "48", "from 2 to 48"),
		value("kubernetes.memory-throttling-factor = @", "0", "0.1", "above 0"),
		value("kubernetes.memory-throttling-factor = @", "1.1", "1", "at most 1"),
		value("kubernetes.memory-reservation-policy = '@'", "tiered", "tiered-reservation", "TieredReservation"),
		value("kernel.hugepages.static.1Gi.count = '@'", "1,2", "0:1, 1:2", "each NUMA node"),
		value("image-verifier-plugins.own = {trustpolicy = '@', level = 1}", "{}", "e30=", "base64 of a JSON"),
		value("kernel.hugepages.static.2Mi.count = @", "512", "'0:128,1:256'", "must be a string"),
		value("kernel.hugepages.static.2Mi.count = '512@'", "Mi", "", "each NUMA node"),
		value("kernel.hugepages.static = {essential = true, @.count = '1'}", "3Mi", "4Mi", "a power of two"),
		value("kernel.hugepages.static.2@.count = '1'", "MB", "Gi", "Ki, Mi, Gi or Ti"),
		value("kernel.hugepages.static.2Mi = {@}", "", "count = '1'", "has no count"),
		value("kernel.hugepages.transparent.@ = 'defer'", "enabled", "defrag", "madvise"),
		value(bundle, encoded("a"), "", "certificates in PEM"),
		value(bundle, encoded(sample.PEM+"-----BEGIN"), encoded(sample.PEM+sample.PEM), "one or more"),
		value(bundle, bundleOf("\x30\x81\x02\x30"), bundleOf("\x30\x81\x01\x30"), "pki.a.data"),
		value(bundle, bundleOf("\x30\x82\x00\x01\x02"), bundleOf("\x30\x82\x00\x01\x30"), "the base64 of"),
	})
}

func TestMissingKeys(t *testing.T) {
	const (
		provider = settings + "kubernetes.credential-providers.a = "
		limits   = settings + "oci-defaults.resource-limits.max-open-files = "
		registry = settings + "container-registry."
		image    = settings + "host-containers.a.source = '@'"
	)

	expect.Rules(t, on(0), []expect.Rule[string]{
		rule(provider+"{image-patterns = []@}", "", ", enabled = true", invalid+"2", "has no enabled, so Bottlerocket does not boot"),
		rule(provider+"{enabled = true@}", "", ", image-patterns = []", invalid+"2", "has no image-patterns"),
		rule(kubernetes+"memory-manager-reserved-memory.0 = {@}", "", "enabled = false", invalid+"2", "memory.0 has no enabled"),
		rule(limits+"{hard-limit = 1@}", "", ", soft-limit = 1", invalid+"2", "has no soft-limit"),
		rule(limits+"{soft-limit = 1@}", "", ", hard-limit = 1", invalid+"2", "has no hard-limit"),
		rule("[settings.pki.a]\n@", "", "---\nsettings.pki.a.trusted = true", ignored+"1", "trust store"),
		rule("[settings.bootstrap-containers.a]\n@", "", "mode = 'off'", ignored+"1", "containers.a has no mode"),
		rule("[settings.bootstrap-commands.a]\n@", "", "mode = 'once'", ignored+"1", "commands.a has no mode"),
		rule(registry+"mirrors = [{endpoint = []@}]", "", ", registry = 'a'", ignored+"2", "mirrors has no registry"),
		rule(registry+"mirrors = [{registry = 'a'@}]", "", ", endpoint = []", ignored+"2", "has no endpoint"),
		rule(registry+"credentials = [{@}]", "", "registry = 'a'", ignored+"2", "credentials has no registry"),
		rule(image, "acme/a:1", "localhost/a:1", ignored+"2", "needs a host"),
		rule(image, "a.example:5000/a", "a.example:5000/a:1", ignored+"2", "a tag or digest"),
		rule(image, "a.b:1", "a.b/a:1", ignored+"2", "cannot pull"),
	})
}

const (
	sharing = settings + "kubelet-device-plugins.nvidia.device-sharing-strategy = "
	options = kubernetes + "cpu-manager-policy-options = "
)

func TestWhatIsUnconfirmedIsAnErrorOnlyOnAListedRelease(t *testing.T) {
	for _, content := range []string{
		kubernetes + "merge-default-eviction-settings = true",
		kubernetes + "kube-reserved-memory-min.kubelet = '128Mi'",
		kubernetes + "fail-cgroup-v1 = false",
		settings + "kubelet-dra-drivers.net.enabled = true",
		settings + "kubelet-dra-drivers-net.enabled = true",
		settings + "kernel.zram.size = '25%'",
		settings + "container-runtime.cgroup-writable = true",
		settings + "ntp.logging = ['tracking']",
		settings + "ntp.time-servers.a.address = 'a.example'",
		settings + "ntp.time-servers = [{address = 'a.example'}]",
		options + "['full-pcpus-only', 'align-by-socket']",
	} {
		expect.Findings(t, on(66)(content), []string{invalid + "2"}, "before 1.67")
		expect.Findings(t, on(67)(content), []string{"warning depends-on-node:2"})
		expect.Findings(t, on(0)(content), []string{"warning depends-on-node:2"})
	}
}

func TestReleases(t *testing.T) {
	for content, r := range map[string]expect.Rule[string]{
		settings + "bootstrap-commands = {}":              rule("@", "v1.21.1", "v1.22.0", invalid+"2", "before 1.22"),
		settings + "host-containers.a.command = []":       rule("@", "v1.46.0", "v1.47.0", invalid+"2", "host-containers.*.command"),
		kubernetes + "kube-reserved.pid = '1'":            rule("@", "v1.49.0", "latest", invalid+"2", "kube-reserved.pid"),
		kubernetes + "ids-per-pod = 65536":                rule("@", "v1.50.0", "v1.51.0", invalid+"2", "before 1.51"),
		settings + "image-verifier-plugins = {}":          rule("@", "v1.62.0", "v1.63.0", invalid+"2", "before 1.63"),
		settings + "kernel.hugepages = {}":                rule("@", "v1.63.0", "v1.64.0", invalid+"2", "before 1.64"),
		settings + "kernel.drivers.nvidia.branch = 'lts'": rule("@", "v1.65.0", "v1.66.0", invalid+"2", "before 1.66"),
		sharing + "'mps'":                                 rule("@", "v1.53.0", "v1.54.0", invalid+"2", `"mps" in settings`),
		options + "['strict-cpu-reservation']":            rule("@", "v1.50.0", "v1.51.0", invalid+"2", "strict-cpu-reservation"),
		settings + "bootstrap-containers.a.mode = 'once'": rule("@", "v1.33.0", "v1.34.0", ignored+"2", "needs a source"),
	} {
		onRelease := func(release string) userdata.Findings { return on(brsettings.ParseRelease(release))(content) }
		expect.Rules(t, onRelease, []expect.Rule[string]{r})
	}

	expect.Findings(t, on(66)(settings+"new = 1"), []string{"error bottlerocket-unknown:2"}, "1.66 does not boot")
	expect.Findings(t, on(67)(settings+"new = 1"), []string{unknownTo + "2"})
}

func TestMergeable(t *testing.T) {
	check := expect.InText(func(r *finding.Report, _ finding.Place, content string) { read(content).CheckMergeable(r) })
	const unsupported = "error target-unsupported:2"

	expect.Rules(t, check, []expect.Rule[string]{
		rule(settings+`"a@" = 1`, "'", ".", unsupported, "a quote inside a key"),
		rule(settings+`motd = "\"@"`, "'", "", unsupported, "an escaped quote"),
		rule(settings+`motd = "@\n"`, `\"`, "'", unsupported, "inside a value"),
		rule(settings+"[settings.'a@b']", ".", "-", unsupported, "a quoted name"),
		rule(settings+"a = [$A, 1, @]", "'b'", "2", unsupported, "mixed types"),
	})
}

func TestHoles(t *testing.T) {
	expect.Rules(t, on(33), []expect.Rule[string]{
		rule("@", "$A", settings, unchecked+"1", "${A}"),
		rule("settings = @", "$A", "{}", unchecked+"1", "${A}"),
		rule("[@.kubernetes]", "$A", "settings", unchecked+"1", "${A}"),
		rule("[settings.@]", "$A", "kernel", unchecked+"1", "${A}"),
		rule(settings+"motd = @", "$A", "'$A'", unchecked+"2", "${A}"),
		rule(kubernetes+"max-pods = @", "$A", "1", unchecked+"2", "${A}"),
		rule(kubernetes+"kube-reserved = {memory = @}", "${A}Mi", "'1Mi'", unchecked+"2", "${A}"),
		rule(kubernetes+"@ = '1Gi'", "eviction-hard.$A", "node-labels.$A", unchecked+"2", "${A}"),
		rule("[settings.kubernetes.node-taints]\n@", "$A", "a = ['$A']", unchecked+"2", "${A}"),
		rule(settings+"host-containers.a.source = '@'", "$A", "a.b/c:1", unchecked+"2", "${A}"),
		rule(settings+"network.hosts = [['::1', [@]]]", "'$A'", "'db'", unchecked+"2", "${A}"),
		rule(settings+"bootstrap-commands.a = {mode = 'off', commands = [[@'$A']]}", "", "'apiclient', ", unchecked+"2", "${A}"),

		// A gap may bring what is missing, if TOML lets it reach the table.
		rule("[settings.pki.a]\n@", "[settings.kernel]\n$A", "$A", ignored+"1", "has no trusted"),
		rule("[settings.pki.a]\n---\n@", settings, "$A", ignored+"1", "pki.a"),
		rule("[settings.pki.a]\n---\nsettings.@.trusted = true", "pki.b", "pki.$A", ignored+"1", "a has no trusted"),
		rule("[settings.bootstrap-containers.a]\nmode = 'once'\n@", "", "$A = 1", ignored+"1", "needs a source"),
		rule("[[settings.container-registry.mirrors]]\nregistry = 'a'\n@", "", "$A", ignored+"1", "has no endpoint"),

		rule(kubernetes+"$A\nmax-pods = @", "'$B'", "$B", invalid+"3", "without quotes"),
		rule(kubernetes+"node-labels = {$A, $B = @}", "1", "'1'", invalid+"2", "node-labels.${B}"),
	})
}

func TestMayHoldCluster(t *testing.T) {
	const opened, labels = kubernetes + "cluster-name = '$B'\n", "[settings.kubernetes.node-labels]\n"

	for content, want := range map[string]bool{
		opened:                     false,
		opened + labels + "$A":     false,
		labels + "$A = 'a'":        false,
		opened + "$A":              true,
		labels + "$A":              true,
		"settings.kubernetes = $A": true,
	} {
		expect.Equal(t, content, want, read(content).MayHoldCluster())
	}
}

func TestIs(t *testing.T) {
	for body, want := range map[string]bool{
		"# a\n" + settings:           true,
		`["settings".kubernetes]`:    true,
		"settings = {}":              true,
		"$A # b\n" + settings:        true,
		"#!/bin/sh\nsettings=a":      false,
		"settingsFile = 'a'":         false,
		"cat <<EOF\n" + kubernetes:   false,
		"# nothing but this comment": false,
	} {
		expect.Equal(t, body, want, brsettings.Is(withHoles(body)))
	}
}
