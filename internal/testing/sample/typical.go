package sample

import (
	"fmt"
	"strings"

	"github.com/udgen/udgen/userdata"
)

// Typical is the input of the benchmarks: a 1.1 KB CA, 8 labels, 3 taints,
// kubelet settings, and a 1 KB script or a few TOML settings.
func Typical(family userdata.Family) userdata.Config {
	c := userdata.Config{
		Family: family, Cluster: Cluster(), Labels: map[string]string{},
		Taints: Taints("dedicated=ml:NoSchedule", "nvidia.com/gpu:NoSchedule", "node.cilium.io/agent-not-ready=true:NoExecute"),
		Kubelet: userdata.Kubelet{
			"maxPods": 110, "imageGCHighThresholdPercent": 75, "imageGCLowThresholdPercent": 60,
			"kubeReserved": map[string]string{"cpu": "100m", "memory": "1Gi", "ephemeral-storage": "1Gi"},
			"evictionHard": map[string]string{"memory.available": "5%", "nodefs.available": "10%", "nodefs.inodesFree": "5%"},
		},
	}
	for n := range 8 {
		c.Labels[fmt.Sprint("example.com/label-", n)] = fmt.Sprint("value-", n)
	}
	script := "#!/bin/bash\nset -euo pipefail\n" + strings.Repeat(`mkdir -p /var/lib/example/cache && chown 1000:1000 /var/lib/example/cache
echo "net.core.somaxconn = 4096" >> /etc/sysctl.d/90-example.conf
if ! rpm -q amazon-efs-utils; then yum install -y amazon-efs-utils; fi
# Apply the new values at once.
sysctl --system
`, 4)
	switch {
	case family == userdata.Bottlerocket:
		script = "[settings.kubernetes]\nregistry-qps = 20\n\n[settings.kernel.sysctl]\n\"net.core.somaxconn\" = \"4096\"\n\n" +
			"[settings.host-containers.admin]\nenabled = false\n"
	case family.IsWindows():
		script = strings.Repeat(`New-Item -ItemType Directory -Force -Path 'C:\ProgramData\example\cache' | Out-Null
Add-MpPreference -ExclusionPath "$env:ProgramData\containerd"
if (-not (Test-Path 'C:\example')) { Write-Output 'first boot' }
# Apply the new values at once.
Restart-Service W32Time
`, 4)
	}
	c.UserData = Documents(script)
	return c
}
