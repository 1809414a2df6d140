package userdata_test

import (
	"slices"
	"testing"

	"github.com/udgen/udgen/internal/convert"
	"github.com/udgen/udgen/internal/lift"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

func addSeeds(f *testing.F) {
	for _, c := range sample.Cases() {
		for _, document := range c.Config.UserData {
			f.Add(document.Content)
		}
	}
	for _, style := range othersStyles {
		f.Add(style.data)
	}
}

// Whatever Render accepts must read back with the same taint, and with no error.
func FuzzRender(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, document string) {
		for _, family := range sample.Families {
			config := userdata.Config{Family: family, AllowPlaceholders: true, Taints: sample.Taints("fuzz:NoExecute"), UserData: sample.Documents(document)}
			result, err := userdata.Render(config)
			if err != nil {
				continue
			}
			node := inspect(t, result.Data)
			if err := node.Findings.Err(); err != nil || !slices.Contains(node.Taints, config.Taints[0]) {
				t.Errorf("%s: taints %v, error %v in:\n%s", family, node.Taints, err, result.Text)
			}
		}
	})
}

func FuzzUnwrap(f *testing.F) {
	addSeeds(f)
	f.Add(`{"UserData": {"Value": "IyEvYmluL3NoCmRhdGUK"}}`)
	f.Fuzz(func(t *testing.T, data string) {
		node, err := userdata.Inspect(data)
		if len(node.Text) > text.MaxUserData || (err != nil && node.Text != "") {
			t.Errorf("%d bytes of text, with the error %v", len(node.Text), err)
		}
	})
}

func FuzzBootstrapCall(f *testing.F) {
	f.Add("A=b\n", `prod --kubelet-extra-args "--node-labels=a=$A --max-pods 5"`, false)
	f.Add("set -e; x=(a 'b c')\n", `"${x[@]}" --dns-cluster-ip ${D:-1.1.1.1}`+"\necho $x", false)
	f.Add("$a = 'b'\n", `-EKSClusterName "x$a" -KubeletExtraArgs:'--v=4' -Excl @('a', 'b')`+"\ndir", true)
	f.Fuzz(func(t *testing.T, before, arguments string, windows bool) {
		script := "#!/bin/bash\n" + before + "/etc/eks/bootstrap.sh " + arguments
		if windows {
			script = "<powershell>\n" + before + `& C:\Start-EKSBootstrap.ps1 ` + arguments + "\n</powershell>"
		}
		node, err := userdata.Inspect(script)
		if err != nil || node.Family == userdata.Custom {
			return
		}
		for _, piece := range lift.Pieces(node) {
			if piece.Stage == userdata.Bootstrap {
				t.Errorf("the call is still in %q", piece.Content)
			}
		}
		if _, err := convert.Convert(convert.Source{Node: node}, "fuzz", userdata.AL2023); err != nil {
			t.Error(err)
		}
	})
}

func FuzzParseTaint(f *testing.F) {
	for _, seed := range []string{"a=b:NoSchedule", "example.com/a:NO_EXECUTE", "a=:PreferNoSchedule", "a:NoSchedule-", ":", "(unknown)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		taint, err := userdata.ParseTaint(s)
		if err != nil {
			return
		}
		if again, err := userdata.ParseTaint(taint.String()); err != nil || again != taint {
			t.Errorf("%q reads back as %v, %v", taint, again, err)
		}
		config := userdata.Config{Family: userdata.AL2, Target: userdata.Karpenter, AllowPlaceholders: true, Taints: []userdata.Taint{taint}}
		if _, err := userdata.Render(config); err != nil {
			t.Errorf("ParseTaint takes %q, and Render does not: %v", s, err)
		}
	})
}
