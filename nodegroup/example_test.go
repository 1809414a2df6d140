package nodegroup_test

import (
	"fmt"
	"strings"

	"github.com/udgen/udgen/nodegroup"
)

func ExampleLoad() {
	input, err := nodegroup.Load([]string{"-"}, nodegroup.Options{Stdin: strings.NewReader(`apiVersion: udgen/v1
kind: NodeGroup
family: AL2023
target: eks-fragment
kubelet:
  imageGCHighThresholdPercent: 70
`)})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, finding := range input.Validate() {
		fmt.Println(finding.File, finding.Line, finding.Code)
	}
	// Output: <stdin> 6 kubelet-invalid
}
