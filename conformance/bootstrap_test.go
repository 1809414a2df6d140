package conformance

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

var kubeletWord = regexp.MustCompile(`(?:"[^"]*"|[^" ])+`)

// kubeletFlags splits a command line as systemd does.
func kubeletFlags(line string) map[string]string {
	flags := map[string]string{}
	for _, word := range kubeletWord.FindAllString(line, -1) {
		name, value, _ := strings.Cut(strings.ReplaceAll(word, `"`, ""), "=")
		flags[strings.TrimPrefix(name, "--")] = value
	}
	return flags
}

func pairs(list string) map[string]string {
	all := map[string]string{}
	for pair := range strings.FieldsFuncSeq(list, func(c rune) bool { return c == ',' }) {
		key, value, _ := strings.Cut(strings.Replace(pair, "<", "=", 1), "=")
		all[key] = value
	}
	return all
}

var flagOf = map[string]string{
	"maxPods": "max-pods", "podsPerCore": "pods-per-core", "kubeReserved": "kube-reserved", "systemReserved": "system-reserved",
	"evictionHard": "eviction-hard", "evictionSoft": "eviction-soft", "evictionSoftGracePeriod": "eviction-soft-grace-period",
	"evictionMaxPodGracePeriod": "eviction-max-pod-grace-period", "cpuCFSQuota": "cpu-cfs-quota", "cpuManagerPolicy": "cpu-manager-policy",
	"imageGCHighThresholdPercent": "image-gc-high-threshold", "imageGCLowThresholdPercent": "image-gc-low-threshold",
	"providerID": "provider-id", "featureGates": "feature-gates",
}

// checkKubeletArgs holds the string that the bootstrap got against the settings.
func (r rendered) checkKubeletArgs(t *testing.T, line string) {
	got, want := kubeletFlags(line), kubeletFlags(strings.Join(r.KubeletFlags, " "))
	equal(t, "labels", r.wantLabels(), pairs(got["node-labels"]))
	delete(got, "node-labels")
	if taints := r.wantTaints(); taints != nil {
		want["register-with-taints"] = strings.Join(taints, ",")
	}
	for field, value := range r.Kubelet {
		if logging, isLogging := value.(userdata.Kubelet); isLogging && field == "logging" {
			want["log-flush-frequency"] = time.Duration(logging["flushFrequency"].(int)).String()
			continue
		}
		flag := flagOf[field]
		want[flag] = fmt.Sprint(value)
		if strings.HasPrefix(want[flag], "map[") {
			want[flag], got[flag] = strings.ReplaceAll(want[flag], ":1m]", ":1m0s]"), fmt.Sprint(pairs(got[flag]))
		}
	}
	equal(t, "kubelet's flags", want, got)
}

// cut takes an option and its value out of a list of arguments.
func cut(arguments []string, option string) (rest []string, value string) {
	i := slices.Index(arguments, option)
	if i < 0 {
		return arguments, ""
	}
	return slices.Concat(arguments[:i], arguments[i+2:]), arguments[i+1]
}

// runOnStandIns runs a generated script with its paths moved into a folder, and
// returns the arguments of the calls of bootstrap.sh and systemctl.
func runOnStandIns(t *testing.T, script string, code int) (root string, arguments []string) {
	root = t.TempDir()
	recorder := "#!/bin/bash\nprintf '%s\\0' \"$@\" >>" + root + "/calls\n[ \"$1\" != failing ]\n"
	for name, content := range map[string]string{
		"etc/eks/bootstrap.sh": recorder, "bin/systemctl": recorder, "bin/logger": "#!/bin/sh\nexec cat >/dev/null\n",
		"bin/sleep":             "#!/bin/sh\n",
		"var/log/user-data.log": "", "etc/systemd/system/nodeadm-run.service": "[Service]\nExecStart=/bin/true\n",
	} {
		write(t, filepath.Join(root, name), content)
	}
	moved := strings.NewReplacer("/etc/eks/", root+"/etc/eks/", "/etc/systemd/", root+"/etc/systemd/", "/var/l", root+"/var/l",
		"/dev/console", "/dev/null").Replace(script)
	p := command(t, write(t, root+"/script", moved)).in(root)
	p.Env = []string{"PATH=" + root + "/bin:/usr/bin:/bin"}
	p.exits(t, code)
	return root, strings.Split(strings.TrimSuffix(string(must(os.ReadFile(root+"/calls"))(t)), "\x00"), "\x00")
}

func (r rendered) checkPostScripts(t *testing.T, root string) {
	for i, document := range r.PostBootstrap {
		equal(t, "postBootstrap", document.Content,
			string(must(os.ReadFile(fmt.Sprintf("%s/var/lib/udgen/post-bootstrap/%02d", root, i+1)))(t)))
	}
}

func TestBashPassesTheIntendedArguments(t *testing.T) {
	for _, r := range corpus(t, "AL2.") {
		if r.Target == userdata.EKSFragment {
			continue
		}
		t.Run(r.name, func(t *testing.T) {
			want := []string{r.Cluster.Name, "--apiserver-endpoint", r.Cluster.Endpoint, "--b64-cluster-ca", r.Cluster.CertificateAuthority}
			if cidr := r.Cluster.ServiceCIDR; strings.Contains(cidr, ":") {
				want = append(want, "--ip-family", "ipv6", "--service-ipv6-cidr", cidr)
			} else {
				want = append(want, "--service-ipv4-cidr", cidr)
			}
			want = append(want, "--dns-cluster-ip", r.wantDNS())
			if r.Kubelet["maxPods"] != nil {
				want = append(want, "--use-max-pods", "false")
			}
			if r.InstanceStore != "" {
				want = append(want, "--local-disks", string(r.InstanceStore))
			}
			root, got := runOnStandIns(t, r.ownScript(), 0)
			got, line := cut(got, "--kubelet-extra-args")
			equal(t, "arguments", append(want, r.BootstrapArgs...), got)
			r.checkKubeletArgs(t, strings.ReplaceAll(line, "%%", "%")) // as systemd reads the unit
			r.checkPostScripts(t, root)
		})
	}
}

func TestPostBootstrapRunsOnlyAfterASuccess(t *testing.T) {
	for name, code := range map[string]int{"prod": 0, "failing": 1} {
		config := userdata.Config{
			Family: userdata.AL2, Cluster: sample.Cluster(), PostBootstrap: sample.Documents("#!/bin/sh\nsystemctl later\n"),
		}
		config.Cluster.Name = name
		_, calls := runOnStandIns(t, rendered{Config: config, Result: must(userdata.Render(config))(t)}.ownScript(), code)
		equal(t, "AL2 ran it", code == 0, calls[len(calls)-1] == "later")
		config.Family, config.PostBootstrap = userdata.Windows2022, sample.Documents("'later'")
		equal(t, "Windows ran it", code == 0, slices.Contains(powerShell(t, must(userdata.Render(config))(t).Text)[0], "later"))
	}
}

func TestSystemdAcceptsThePostBootstrapUnit(t *testing.T) {
	const unit = "udgen-post-bootstrap.service"
	for _, r := range corpus(t, "AL2023") {
		if len(r.PostBootstrap) == 0 {
			continue
		}
		t.Run(r.name, func(t *testing.T) {
			root, calls := runOnStandIns(t, r.ownScript(), 0)
			equal(t, "systemctl", []string{"daemon-reload", "start", "--no-block", "--job-mode=ignore-requirements", unit}, calls)
			r.checkPostScripts(t, root)
			p := command(t, "systemd-analyze", "verify", "--man=no", "./"+unit).in(root + "/etc/systemd/system")
			equal(t, "complaints", "", p.exits(t, 0)+p.stderr.String())
		})
	}
}

func TestShellcheckAcceptsTheGeneratedScripts(t *testing.T) {
	// These rules doubt that $, a backslash or a curly quote in single quotes is meant as text.
	folder, args := t.TempDir(), []string{"shellcheck", "--exclude=SC2016,SC1003,SC1112"}
	for i, r := range corpus(t, "AL2") {
		if script := r.ownScript(); script != "" {
			args = append(args, write(t, fmt.Sprint(folder, "/", i, ".sh"), script))
		}
	}
	command(t, args...).exits(t, 0)
}

var powerShellBlock = regexp.MustCompile(`(?is)<powershell>(.*?)</powershell>`)

// powerShell finds each text's block as EC2Launch v1 does, runs it, and returns what it writes.
func powerShell(t *testing.T, texts ...string) [][]string {
	folder := t.TempDir()
	write(t, folder+"/Amazon/EKS/Start-EKSBootstrap.ps1", string(must(os.ReadFile("testdata/bootstrap_stand_in.ps1"))(t)))
	var blocks []string
	for _, text := range texts {
		found := powerShellBlock.FindAllStringSubmatch(text, -1)
		if len(found) != 1 {
			t.Fatalf("%d blocks in:\n%s", len(found), text)
		}
		blocks = append(blocks, found[0][1])
	}
	return ask[[]string](t, blocks, "pwsh", "-NoProfile", "-NonInteractive", "-File", "testdata/run_block.ps1", folder)
}

func TestPowerShellPassesTheIntendedArguments(t *testing.T) {
	all := slices.DeleteFunc(corpus(t, "Windows"), func(r rendered) bool { return r.Target == userdata.EKSFragment })
	var texts []string
	for _, r := range all {
		texts = append(texts, r.Text)
	}
	scriptTag := regexp.MustCompile(`^script-\d+\.$`)
	for i, written := range powerShell(t, texts...) {
		t.Run(all[i].name, func(t *testing.T) {
			r := all[i]
			want := []string{
				"-EKSClusterName", r.Cluster.Name, "-APIServerEndpoint", r.Cluster.Endpoint, "-Base64ClusterCA",
				r.Cluster.CertificateAuthority,
				"-DNSClusterIP", r.wantDNS(), "-ServiceCIDR", r.Cluster.ServiceCIDR,
			}
			for _, argument := range r.BootstrapArgs {
				want = append(want, strings.ReplaceAll(argument, "/16,", "/16|")) // an array
			}
			written, line := cut(written, "-KubeletExtraArgs")
			start := max(slices.Index(written, want[0]), 0)
			end := min(start+len(want), len(written))
			equal(t, "arguments", want, written[start:end])
			r.checkKubeletArgs(t, line)
			if tags := slices.DeleteFunc(slices.Clone(written), func(s string) bool { return !scriptTag.MatchString(s) }); len(tags) > 0 {
				before := slices.IndexFunc(written[end:], scriptTag.MatchString)
				if len(tags) != len(r.UserData)+len(r.PostBootstrap) || !slices.IsSortedFunc(tags, cmp.Compare) ||
					(before >= 0) != (len(r.PostBootstrap) > 0) {
					t.Errorf("the scripts ran as %v", written)
				}
			}
		})
	}
}
