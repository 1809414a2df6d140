package containerd_test

import (
	"os"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/containerd"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/testing/expect"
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
	cri      = "[plugins.'io.containerd.grpc.v1.cri']\n"
	images   = "[plugins.'io.containerd.cri.v1.images']\n"
	runtime  = "[plugins.'io.containerd.cri.v1.runtime']\n"
	mirror   = "registry.mirrors.'docker.io'.endpoint = ['https://mirror.example']\n"
	baseSpec = "containerd.runtimes.runc.base_runtime_spec = "

	invalid   = "error containerd-invalid:"
	ignored   = "warning containerd-unknown:"
	mayFail   = "warning depends-on-node:"
	unchecked = "note value-unchecked:"
)

// on checks documents, with a line of dashes between them, for a node.
func on(node containerd.Node) func(string) userdata.Findings {
	return expect.InText(func(r *finding.Report, at finding.Place, content string) {
		var documents []containerd.Document
		for source := range strings.SplitSeq(content, "---\n") {
			documents = append(documents, containerd.Document{Root: tree.ParseTOML(r, at, source), At: at, Text: source})
		}

		node.Mentions = func(path string) int { return strings.Count(content, path) }
		node.Check(r, documents)
	})
}

func TestKeys(t *testing.T) {
	expect.Rules(t, on(containerd.Node{Minor: 34}), []expect.Rule[string]{
		rule(cri+"max_concurrent_downloads = @", "'5'", "5", invalid+"2", "must be an integer"),
		rule(runtime+"containerd.runtimes.own.runtime_type = @", "1", "'a'", invalid+"2", "must be a string"),
		rule(cri+"max_concurrent_download@ = 5", "", "s", ignored+"2", "max_concurrent_downloads"),
		rule("[@]\nlevel = 'info'", "debugging", "debug", ignored+"1", "unknown key debugging"),
		rule(cri+"containerd.runtimes.runc.@.Any = 1", "option", "options", ignored+"2", "unknown key option"),
		rule("[plugins.'@']", "io.containerd.nri", "io.containerd.nri.v1", ignored+"1", "full name of a plugin"),
	})
}

func TestRules(t *testing.T) {
	const ownRuntime = "containerd.runtimes.crun.runtime_type = 'io.containerd.runc.v2'\n"

	expect.Rules(t, on(containerd.Node{Minor: 34}), []expect.Rule[string]{
		rule(images+cri+"@ = true", "enable_selinux", "disable_tcp_service", ignored+"3", "ignores enable_selinux"),
		rule(runtime+cri+"@ = 'a'", "sandbox_image", "stream_server_address", ignored+"3", "move it to"),
		rule("# io.containerd.cri.v1.images\n"+cri+"enable_cdi = true\n@", "", "---\nroot = '/a'", ignored+"3", "not even in a comment"),
		rule(runtime+"cni.bin_dirs = ['/opt/own']\n@", "", "cni.bin_dir = ''", invalid+"2", "both bin_dirs and bin_dir"),
		rule(runtime+"cni.bin_dirs = ['/opt/cni/bin'@]", ", '/opt/own'", "", invalid+"2", "bin_dirs"),
		rule("version = 3\n@", "", runtime, ignored+"1", "config version 2"),
		rule("version = @", "1", "2", mayFail+"1", "config version 2"),
		rule("version = @\n"+images, "2", "3", mayFail+"1", "config version 3"),
		rule("version = @\n"+images, "4", "3", mayFail+"1", "do not know this version"),
		rule("grpc.address = '@'", "/run/other.sock", "/var"+containerd.Socket, invalid+"1", "kubelet connects to"),
		rule("grpc.address = '@' # "+containerd.Socket, "/run/other.sock", containerd.Socket, mayFail+"1", "listens on"),
		rule("disabled_plugins = ['io.containerd.@']", "grpc.v1.cri", "nri.v1.nri", invalid+"1", "kubelet needs CRI"),
		rule("disabled_plugins = ['@nri']", "", "io.containerd.nri.v1.", invalid+"1", "only full plugin names"),
		rule(cri+"stream_idle_timeout = '@'", "5", "5s", invalid+"2", "stream_idle_timeout is not a duration"),
		rule(images+"image_pull_progress_timeout = '@'", "5", "", invalid+"2", "not a duration"),
		rule(cri+"containerd.snapshotter = '@'", "stargz", "native", mayFail+"2", `"stargz"`),
		rule(images+"snapshotter = 'soci'\n[proxy_plugins.@]", "other", "soci", mayFail+"2", `"soci"`),
		rule(cri+mirror+"registry.config_path = '@'", "/etc/certs", "", invalid+"2", "registry.mirrors and config_path"),
		rule(images+"@", mirror, "registry.mirrors = {}", invalid+"2", "hosts.toml"),
		rule(cri+"registry.configs.a.@ = {}", "tls", "auth", mayFail+"2", "tls table"),
		rule(cri+"containerd.default_runtime_name = '@'", "nvidia", "runc", mayFail+"2", "only on NVIDIA images"),
		rule(cri+"containerd.default_runtime_name = 'crun'\n@", "", "---\n"+cri+ownRuntime, invalid+"2", "is not defined"),
		rule(cri+baseSpec+"'/etc/containerd/@'", "own.json", "base-runtime-spec.json", mayFail+"2", "has the file"),
		rule(cri+baseSpec+"'/own.json' # @", "", "/own.json", mayFail+"2", "baseRuntimeSpec"),
		rule("version = 1\n---\n@", "", "version = 2", mayFail+"1", "remove the line"),
	})
}

func TestImagesThatMayHaveContainerd1(t *testing.T) {
	expect.Rules(t, on(containerd.Node{Minor: 33}), []expect.Rule[string]{
		rule("@", images, cri, mayFail+"1", "refuses the plugins of containerd 2"),
		rule("# @\n"+cri, "io.containerd.cri.v1.runtime", "", mayFail+"1", "even in a comment"),
		rule(cri+"systemd_cgroup = @", "true", "false", mayFail+"2", "systemd_cgroup"),
		rule("version = @\n$A", "3", "2", mayFail+"1", "version 3 cannot be read"),
	})
}

func TestKubeletsOwnEndpoint(t *testing.T) {
	expect.Rules(t, on(containerd.Node{Minor: 34, KubeletEndpoint: "unix:///run/own.sock"}), []expect.Rule[string]{
		rule("grpc.address = '@'", containerd.Socket, "/run/own.sock", invalid+"1", "own.sock"),
	})

	unknownEndpoint := containerd.Node{Minor: 34, KubeletEndpoint: withHoles("$A")}
	expect.Findings(t, on(unknownEndpoint)("grpc.address = '/run/own.sock'"), nil)
}

func TestHoles(t *testing.T) {
	expect.Rules(t, on(containerd.Node{Minor: 34}), []expect.Rule[string]{
		rule("version = @", "$A", "2", unchecked+"1", "${A}"),
		rule("@ = '$A'", "grpc.address", "root", unchecked+"1", "${A}"),
		rule("plugins = @", "$A", "{}", unchecked+"1", "${A}"),
		rule("[plugins.@]", "$A", "'io.containerd.nri.v1.nri'.$A", unchecked+"1", "${A}"),
		rule(images+cri+"@", "$A = 1", "", unchecked+"3", "${A}"),
		rule(cri+"@.$A = {}", "containerd", "containerd.runtimes", unchecked+"2", "${A}"),
		rule("disabled_plugins = [@]", "'$A'", "", unchecked+"1", "${A}"),
		rule(cri+"stream_idle_timeout = '@m'", "${A}", "5", unchecked+"2", "${A}"),
		rule(cri+"containerd.snapshotter = '@'", "$A", "native", unchecked+"2", "${A}"),
		rule(cri+"containerd.default_runtime_name = '@'", "$A", "runc", unchecked+"2", "${A}"),
		rule(cri+baseSpec+"'@'", "$A", "", unchecked+"2", "${A}"),
		rule(cri+mirror+"registry.config_path = '@'", "$A", "", unchecked+"3", "${A}"),
		rule("[plugins.'io.containerd.grpc.v1.cri'.registry.mirrors]\n@", "$A", "", unchecked+"2", "${A}"),

		// A gap may bring what is missing, but hides nothing that is there.
		rule(cri+"containerd.default_runtime_name = 'crun'\n[debug]\n@", "", "$A", invalid+"2", "not defined"),
		rule(cri+"containerd.snapshotter = 'soci'\n@", "", "$A", mayFail+"2", "soci"),
		rule(cri+mirror+"@", "registry.config_path = '/$A'", "$A", invalid+"2", "config_path"),
		rule(cri+mirror+"@", "", "[plugins.$A]", invalid+"2", "registry.mirrors"),
		rule("$A\nversion = $B\noom_score = @", "'$C'", "$C", invalid+"3", "oom_score must be an integer"),
	})
}
