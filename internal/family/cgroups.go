package family

import "github.com/udgen/udgen/internal/finding"

// CgroupSwitch is a change of the kernel's arguments that puts a node on cgroup v1 from its next boot.
type CgroupSwitch struct {
	// At is where the user wrote it, and Argument is the kernel's argument.
	At       finding.Place
	Argument string
	// Reboot is where the user data reboots the node afterwards. It has no Source if nothing does.
	Reboot finding.Place
	// IsSure says that both are sure to happen, and that no code which udgen cannot read may prepare kubelet for it.
	IsSure bool
}
