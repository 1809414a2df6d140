package sample

import (
	"path/filepath"
	"runtime"

	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Root is the checkout's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// GoldenFolder holds NodeGroup files, and a golden file named after each group.
func GoldenFolder() string { return filepath.Join(Root(), "testdata", "render") }

// GoldenGroups reads the groups behind the golden files.
func GoldenGroups() ([]*nodegroup.Group, error) {
	cluster := Cluster()
	cluster.CertificateAuthority = "Q0E=" // short, to keep the files readable
	input, err := nodegroup.Load([]string{GoldenFolder()}, nodegroup.Options{Override: func(g *nodegroup.Group) {
		if g.Config.Family != userdata.Custom {
			g.Config.Cluster = g.Config.Cluster.Fill(cluster)
		}
	}})
	return input.Groups, err
}
