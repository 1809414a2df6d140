package inspect_test

import (
	"slices"
	"testing"

	"github.com/udgen/udgen/internal/convert"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/userdata"
)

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
