// Command render prints the user data of a node group that is described in Go.
package main

import (
	"fmt"
	"os"

	"github.com/udgen/udgen/userdata"
)

func main() {
	result, err := userdata.Render(userdata.Config{
		Family: userdata.AL2023,
		// A real program also gives the endpoint, CA and service CIDR, and allows no placeholders.
		Cluster:           userdata.Cluster{Name: "prod"},
		AllowPlaceholders: true,
		Labels:            map[string]string{"team": "ml"},
		StartupTaints:     []userdata.Taint{{Key: "node.cilium.io/agent-not-ready", Value: "true", Effect: userdata.NoExecute}},
		Kubelet:           userdata.Kubelet{"maxPods": 58},
		UserData:          []userdata.Document{{Name: "setup.sh", Content: "#!/bin/bash\nsysctl -w vm.max_map_count=262144\n"}},
	})
	for _, finding := range result.Findings { // errors included
		fmt.Fprintln(os.Stderr, finding)
	}
	if err != nil {
		os.Exit(1)
	}
	fmt.Print(result.Text) // result.Base64 is what a launch template takes
}
