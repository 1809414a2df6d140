package inspect_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/verb/convert"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/userdata"
)

// outline has a piece's stage, its last line, and what there is to know of it.
func outline(piece inspect.Piece) string {
	lines := strings.Split(strings.TrimSpace(piece.Content), "\n")
	outline := string(piece.Stage) + ": " + lines[len(lines)-1]
	if piece.Gated {
		outline += " (gated)"
	}
	if piece.Obstacle != "" {
		outline += " (" + piece.Obstacle + ")"
	}
	return outline
}

func TestPieces(t *testing.T) {
	const (
		bash        = "#!/bin/bash\n"
		call        = "/etc/eks/bootstrap.sh prod\n"
		windowsCall = `& C:\Start-EKSBootstrap.ps1 -EKSClusterName prod` + "\n"
		compound    = "before: two (it calls the bootstrap inside a compound command, or more than once)"
	)
	for _, c := range []struct {
		name, data string
		want       []string
	}{
		{"no call", bash + "one\n", []string{"before: one"}},
		{"only the call", bash + call, nil},
		{"around the call", bash + "one\n" + call + "two\n", []string{"before: one", "after: two"}},
		{"with set -e", bash + "set -e\none\n" + call, []string{"before: one (gated)"}},
		{"in a condition", bash + "if one; then " + call + "fi\ntwo\n", []string{compound}},
		{"twice", bash + call + call + "two\n", []string{compound}},
		{
			"a variable across the call", bash + "A=$(one)\n" + call + "two $A\n",
			[]string{"before: A=$(one)", "after: two $A (it needs $A from before the call, and would run as a process of its own)"},
		},
		{
			"a boothook", "#cloud-boothook\n" + bash + call + "two\n",
			[]string{"before: two (it calls the bootstrap from a boothook, at every boot)"},
		},
		{"PowerShell", "<powershell>\none\n" + windowsCall + "two\n</powershell>", []string{"before: one", "after: two"}},
		{"twice in PowerShell", "<powershell>\n" + windowsCall + windowsCall + "two\n</powershell>", []string{compound}},
	} {
		var got []string
		for _, piece := range inspect.Pieces(expect.Inspected(t, c.data)) {
			got = append(got, outline(piece))
		}
		expect.Equal(t, c.name, c.want, got)
	}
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

		for _, piece := range inspect.Pieces(node) {
			if piece.Obstacle == "" && callsBootstrap(piece) {
				t.Errorf("the call is still in %q", piece.Content)
			}
		}
		if _, err := convert.Convert(convert.Source{Node: node}, "fuzz", userdata.AL2023); err != nil {
			t.Error(err)
		}
	})
}

// callsBootstrap reads a piece anew, as user data of its own.
func callsBootstrap(piece inspect.Piece) bool {
	data := piece.Content
	if piece.Type == "powershell" {
		data = "<powershell>\n" + data + "\n</powershell>"
	}
	node, _ := userdata.Inspect(data)
	return slices.ContainsFunc(node.Scripts, func(script userdata.Script) bool { return script.Stage == userdata.Bootstrap })
}
