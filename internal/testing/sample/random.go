package sample

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"

	"github.com/udgen/udgen/userdata"
)

// Random makes valid configurations from a seed.
type Random struct{ *rand.Rand }

// NewRandom returns a source that yields the same values for the same seed.
func NewRandom(seed uint64) Random { return Random{rand.New(rand.NewPCG(seed, 1))} }

// Pick returns one of the options.
func Pick[T any](r Random, options ...T) T { return options[r.IntN(len(options))] }

// Text joins up to most of the pieces.
func (r Random) Text(most int, pieces ...string) string {
	var b strings.Builder
	for range r.IntN(most + 1) {
		b.WriteString(Pick(r, pieces...))
	}
	return b.String()
}

// Hostile is text made of what ends a quote, a part, a tag or a line somewhere.
func (r Random) Hostile() string {
	return "x" + r.Text(3, "'", `"`, "`", "$(id)", "${HOME}", `\`, " ", ";", "#", ",", "=", ": ", "%n", "%%", "<", "&", "|", "é", "\u2019",
		"\u201c",
		"\n", "\r", "\n--//\n", "</powershell>", "<persist>true</persist>", "]", "{", "'''", "\u2028", "a", "b", "/", "*")
}

// value is a label value, often one that YAML would take for something else.
func (r Random) value() string {
	return Pick(r, "", "true", "yes", "on", "n", "null", "1e3", "0755", "0x1F", "1.20", "1_000", "2026-01-02", "ml", "a.b-c_d", "100m",
		"1.2.3.4", "5s", strings.Repeat("v", 63))
}

func (r Random) key(n int) string {
	return fmt.Sprint(Pick(r, "", "", "example.com/", "a.b.example.org/"), Pick(r, "team", "K_", "1.", "y", "gpu-"), n)
}

func (r Random) taints(from int) (taints []userdata.Taint) {
	for n := range r.IntN(4) {
		taint := userdata.Taint{Key: r.key(from + n), Value: r.value(), Effect: Pick(r, userdata.NoSchedule, userdata.NoExecute)}
		taints = append(taints, taint)
		if r.IntN(5) == 0 {
			taints = append(taints, userdata.Taint{Key: taint.Key, Effect: userdata.PreferNoSchedule})
		}
	}
	return taints
}

// Config has cluster details, labels, taints, and those kubelet fields that
// Karpenter has too. It has no user data.
func (r Random) Config(family userdata.Family) userdata.Config {
	c := userdata.Config{
		Family: family, Cluster: Cluster(), Labels: map[string]string{}, Taints: r.taints(0), StartupTaints: r.taints(10),
		Kubelet: r.kubelet(family),
	}
	c.Cluster.Name = Pick(r, "prod", "true", "123", "a_B-c")
	c.Cluster.ServiceCIDR = Pick(r, "10.100.0.0/16", "172.20.0.0/16", "192.168.64.0/20")
	if !family.IsWindows() && r.IntN(4) == 0 {
		c.Cluster.ServiceCIDR = "fd12:3456:789a::/108"
	} else if r.IntN(4) == 0 {
		c.Cluster.DNS = []string{"169.254.20.10"}
	}
	if !family.IsWindows() && r.IntN(4) == 0 {
		c.InstanceStore = userdata.RAID0
	}
	for n := range r.IntN(8) {
		c.Labels[r.key(n)] = r.value()
	}
	return c
}

func (r Random) kubelet(family userdata.Family) userdata.Kubelet {
	some := func(keys []string, values ...string) map[string]string {
		entries := map[string]string{}
		for _, i := range r.Perm(len(keys))[:1+r.IntN(len(keys))] {
			entries[keys[i]] = Pick(r, values...)
		}
		return entries
	}
	resources, signals := []string{"cpu", "memory", "ephemeral-storage"}, []string{
		"memory.available", "nodefs.available", "imagefs.inodesFree", "pid.available",
	}
	soft, periods := some(signals, "15%", "1Gi"), map[string]string{}
	for _, signal := range signals {
		if period := Pick(r, "30s", "1m0s", "1h30m0s"); soft[signal] != "" {
			periods[signal] = period
		}
	}
	fields := userdata.Kubelet{}
	for _, group := range []userdata.Kubelet{
		{"maxPods": 1 + r.IntN(250)},
		{"podsPerCore": 1 + r.IntN(8)},
		{"kubeReserved": some(resources, "100m", "1", "1Gi", "1.5")},
		{"systemReserved": some(resources, "200m", "2", "512Mi")},
		{"evictionHard": some(signals, "5%", "7.5%", "200Mi")},
		{"evictionSoft": soft, "evictionSoftGracePeriod": periods},
		{"evictionMaxPodGracePeriod": 1 + r.IntN(300)},
		{"imageGCHighThresholdPercent": 60 + r.IntN(40), "imageGCLowThresholdPercent": 1 + r.IntN(59)},
		{"cpuCFSQuota": r.IntN(2) == 0},
	} {
		if r.IntN(2) == 0 {
			maps.Copy(fields, group)
		}
	}
	if family == userdata.Bottlerocket {
		delete(fields, "podsPerCore")
	}
	return fields
}

// Script is a valid script for the family, which names itself with tag.
func (r Random) Script(family userdata.Family, tag string) string {
	if family.IsWindows() {
		return "Write-Output " + tag + r.Text(3, "\n$a = 'it''s'", "\n# note", "\nif ($a) { Write-Output \"a b\" }", "\n$h = @'\nexit\n'@")
	}
	return Pick(r, "#!/bin/bash", "#!/bin/sh", "#!/usr/bin/env bash") + "\necho " + tag + "\n" +
		r.Text(3, "echo \"status: ok\"\n", "echo é ✓\n", "cat <<'EOF'\n--//\n--//--\nEOF\n", "# MIME\n", "cat <<EOF\nUDGEN_EOF\nEOF\n",
			"\n", "x='a\\b'\n")
}

// Scripts adds scripts to c, some of them in archives with filenames that sort
// in any order. It returns them in the order in which they must run.
func (r Random) Scripts(c *userdata.Config) (before, after []string) {
	if c.Family == userdata.Bottlerocket {
		return nil, nil
	}
	next := func(list *[]string) string {
		*list = append(*list, r.Script(c.Family, fmt.Sprintf("script-%d.", len(before)+len(after))))
		return (*list)[len(*list)-1]
	}
	for range r.IntN(4) {
		document := next(&before)
		if !c.Family.IsWindows() && r.IntN(2) == 0 {
			first, second := ScriptPart(Pick(r, "00-x.sh", "Setup"), document),
				ScriptPart(Pick(r, "setup.sh", "zzz", "", "runcmd"), next(&before))
			document = Pick(r, Archive(first, second), Archive(second, first))
		}
		c.UserData = append(c.UserData, userdata.Document{Content: document})
	}
	for range r.IntN(3) {
		c.PostBootstrap = append(c.PostBootstrap, userdata.Document{Content: next(&after)})
	}
	return before, after
}
