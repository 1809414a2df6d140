package kubelet

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/unknown"
)

const (
	podSysctls = "defaultPodSysctls"
	// moreNamespacesFrom is the first version in which pods can set kernel.domainname and user.*.
	moreNamespacesFrom = 37

	namespacedSysctls = "net.*, fs.mqueue.*, kernel.shm*, kernel.msg* and kernel.sem"
)

var sysctlPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*([a-z0-9][-_a-z0-9]*)?[a-z0-9*]$`)
})

var namespacedKernelSysctls = []string{
	"kernel.sem",
	"kernel.shm", "kernel.shmall", "kernel.shmmax", "kernel.shmmni", "kernel.shm_rmid_forced",
	"kernel.msg", "kernel.msgmax", "kernel.msgmnb", "kernel.msgmni",
}

func (c checker) checkAllowedSysctls(setting *Setting) {
	if c.OS == windows {
		return
	}

	for _, pattern := range knownItems(setting) {
		c.requireNamespace(setting, pattern)
	}
}

// checkPodSysctl checks the key of an entry of defaultPodSysctls.
func (c checker) checkPodSysctl(setting *Setting) {
	name := setting.Entry
	if unknown.In(name) {
		return
	}

	if strings.HasSuffix(name, "*") {
		c.fail(setting, "%s takes no pattern such as %q", podSysctls, finding.Short(name)).Hint("name each sysctl")
		return
	}
	c.requireNamespace(setting, name)
}

func (c checker) requireNamespace(setting *Setting, pattern string) {
	fails := func(minor int) bool {
		return !isNamespacedSysctl(pattern, minor) || !sysctlPattern().MatchString(pattern)
	}
	c.failAsUnlisted(fails, setting, "%q is not a namespaced sysctl, so pods cannot set it", finding.Short(pattern)).
		Hint("give only %s; set any other on the node", namespacedSysctls)
}

func isNamespacedSysctl(pattern string, minor int) bool {
	name := strings.ReplaceAll(strings.TrimSuffix(pattern, "*"), "/", ".")
	if name == "kernel.domainname" || strings.HasPrefix(name, "user.") {
		return minor >= moreNamespacesFrom
	}

	isInNamespacedGroup := strings.HasPrefix(name, "net.") || strings.HasPrefix(name, "fs.mqueue.")
	return isInNamespacedGroup || slices.Contains(namespacedKernelSysctls, name)
}
