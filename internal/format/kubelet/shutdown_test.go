package kubelet_test

import "testing"

func TestShutdownPeriods(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "shutdownGracePeriod: 999ms", Says: "0 or at least 1s", Right: "shutdownGracePeriod: 1s"},
		{
			Wrong: "shutdownGracePeriodCriticalPods: 999ms\nshutdownGracePeriod: 1m",
			Says:  "0 or at least 1s",
			Right: "shutdownGracePeriodCriticalPods: 0s\nshutdownGracePeriod: 1m",
		},
		{
			Wrong: "shutdownGracePeriodCriticalPods: 61s\nshutdownGracePeriod: 1m",
			Says:  "(1m1s) may not exceed shutdownGracePeriod (1m0s)",
			Right: "shutdownGracePeriodCriticalPods: 60s\nshutdownGracePeriod: 1m",
		},
		{
			Wrong: "shutdownGracePeriodCriticalPods: 1s # 1.33",
			Says:  "shutdownGracePeriod (0s)",
			Right: "shutdownGracePeriodCriticalPods: 1s # 1.34",
		},
		{
			Wrong: "shutdownGracePeriodCriticalPods: 151s # 1.34",
			Says:  "shutdownGracePeriod (2m30s)",
			Right: "shutdownGracePeriodCriticalPods: 150s # 1.34",
		},
		{Wrong: "shutdownGracePeriod: 29s # 1.34", Says: "(30s) may not exceed", Right: "shutdownGracePeriod: 30s # 1.34"},
		{
			Wrong: "shutdownGracePeriod: 29s # any-version",
			Want:  refusedInSome,
			Says:  "on Kubernetes 1.34 to 1.37, ",
			Right: "shutdownGracePeriod: 29s # any-version Bottlerocket",
		},
	})
}

func TestShutdownByPriority(t *testing.T) {
	const byPriority = "shutdownGracePeriodByPodPriority: [{priority: 0, shutdownGracePeriodSeconds: 60}]"

	checkRules(t, []rule{
		{Wrong: byPriority + "\nshutdownGracePeriod: 1s", Says: "cannot be combined", Right: byPriority + "\nshutdownGracePeriod: 0s"},
		{
			Wrong: byPriority + " # 1.34",
			Says:  "cannot be combined",
			Right: byPriority + "\nshutdownGracePeriod: 0s\nshutdownGracePeriodCriticalPods: 0s # 1.34",
		},
		{Wrong: byPriority + " # 1.34", Says: "to 0s", Right: "shutdownGracePeriodByPodPriority: [] # 1.34"},
	})
}
