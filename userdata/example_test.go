package userdata_test

import (
	"errors"
	"fmt"

	"github.com/udgen/udgen/userdata"
)

func ExampleRender() {
	result, err := userdata.Render(userdata.Config{
		Family: userdata.Bottlerocket,
		Target: userdata.EKSFragment, // EKS adds the cluster's details
		Labels: map[string]string{"team": "ml"},
		StartupTaints: []userdata.Taint{
			{Key: "node.cilium.io/agent-not-ready", Value: "true", Effect: userdata.NoExecute},
		},
		Kubelet: userdata.Kubelet{"maxPods": 58},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Print(result.Text)
	// Output:
	// [settings.kubernetes]
	// max-pods = 58
	//
	// [settings.kubernetes.node-labels]
	// team = 'ml'
	//
	// [settings.kubernetes.node-taints]
	// 'node.cilium.io/agent-not-ready' = ['true:NoExecute']
}

func ExampleFindings() {
	_, err := userdata.Render(userdata.Config{
		Family:            userdata.AL2023,
		AllowPlaceholders: true,
		Labels:            map[string]string{"node-role.kubernetes.io/gpu": "true"},
		UserData:          []userdata.Document{{Name: "setup.sh", Content: "#!/bin/bash\n/etc/eks/bootstrap.sh prod\n"}},
	})
	if findings, ok := errors.AsType[userdata.Findings](err); ok {
		for _, finding := range findings {
			fmt.Println(finding.Code, finding.Path, finding.Line)
		}
	}
	// Output:
	// bootstrap-called [userData 0] 2
	// label-restricted [labels node-role.kubernetes.io/gpu] 0
}

func ExampleInspect() {
	node, err := userdata.Inspect(`#!/bin/bash
TEAM=ml
/etc/eks/bootstrap.sh prod --kubelet-extra-args "--node-labels=team=$TEAM,host=$(hostname) --max-pods=58"
`)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(node.Family, node.Cluster.Name, node.Labels, node.Kubelet)
	// Output: AL2 prod map[host:(unknown) team:ml] map[maxPods:58]
}

func ExampleParseTaint() {
	taint, err := userdata.ParseTaint("nvidia.com/gpu=true:NO_SCHEDULE")
	fmt.Println(taint, err)
	// Output: nvidia.com/gpu=true:NoSchedule <nil>
}
