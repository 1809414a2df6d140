package kubelet_test

import "testing"

func TestImageGarbageCollection(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "imageGCHighThresholdPercent: 80",
			Says:  "(80) must be below imageGCHighThresholdPercent (80)",
			Right: "imageGCHighThresholdPercent: 81",
		},
		{Wrong: "imageGCLowThresholdPercent: 85", Says: "the defaults are 80 and 85", Right: "imageGCLowThresholdPercent: 84"},
		{
			Wrong: "imageGCLowThresholdPercent: 50\nimageGCHighThresholdPercent: 50",
			Want:  "error kubelet-invalid:2",
			Says:  "must be below",
			Right: "imageGCLowThresholdPercent: 50\nimageGCHighThresholdPercent: 51",
		},
		{Wrong: "imageMaximumGCAge: 2m", Says: "above imageMinimumGCAge (2m0s)", Right: "imageMaximumGCAge: 121s"},
		{Wrong: "imageMaximumGCAge: 1m\nimageMinimumGCAge: 1m", Says: "(1m0s)", Right: "imageMaximumGCAge: 1m\nimageMinimumGCAge: 59s"},
		{Wrong: "imageMaximumGCAge: 1ns", Says: "must be above", Right: "imageMaximumGCAge: 0s"},
	})
}

func TestFieldsThatNeedAnother(t *testing.T) {
	const query = "enableSystemLogQuery: true\nfeatureGates: {NodeLogQuery: true}\n"

	checkRules(t, []rule{
		{
			Wrong: "maxParallelImagePulls: 2\nserializeImagePulls: true",
			Says:  "must be 1 while",
			Right: "maxParallelImagePulls: 1\nserializeImagePulls: true",
		},
		{
			Wrong: "maxParallelImagePulls: 2\n--serialize-image-pulls",
			Says:  "set serializeImagePulls to false",
			Right: "maxParallelImagePulls: 2",
		},
		{
			Wrong: query + "enableSystemLogHandler: false",
			Says:  "needs enableSystemLogHandler",
			Right: query + "enableSystemLogHandler: true",
		},
		{Wrong: `{systemCgroups: /system.slice, cgroupRoot: ""}`, Says: "needs a cgroupRoot", Right: "systemCgroups: /system.slice"},
		{Wrong: "--system-cgroups=/system.slice --cgroup-root=", Says: "needs a cgroupRoot", Right: "--system-cgroups= --cgroup-root="},
	})
}

func TestImageAllowlist(t *testing.T) {
	const list = "preloadedImagesVerificationAllowlist: "
	const policy = "\nimagePullCredentialsVerificationPolicy: NeverVerifyAllowlistedImages # 1.35"

	checkRules(t, []rule{
		{Wrong: list + "[a.example/b] # 1.35", Says: "needs the imagePullCredentialsVerificationPolicy", Right: list + "[] # 1.35"},
		{Wrong: list + "[a.example/b:1]" + policy, Says: "no tag or digest", Right: list + "[a.example:5000/b]" + policy},
		{Wrong: list + "[a.example/b@sha256]" + policy, Says: "no tag or digest", Right: list + "[a.example/*]" + policy},
	})
}

func TestUserIDs(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "maxPods: 65536", Says: "not enough user IDs for 65536 pods", Right: "maxPods: 65535"},
		{Wrong: "maxPods: 65536 # 1.30", Says: "not enough user IDs", Right: "maxPods: 65536 # 1.29"},
		{Wrong: "maxPods: 65536 # AL2", Says: "not enough user IDs", Right: "maxPods: 65536 # Windows2022"},
		{
			Wrong: "maxPods: 32768\nuserNamespaces: {idsPerPod: 131072}",
			Says:  "lower maxPods",
			Right: "maxPods: 32767\nuserNamespaces: {idsPerPod: 131072}",
		},
		{Wrong: "userNamespaces: {idsPerPod: 65537}", Says: "a multiple of 65536", Right: "userNamespaces: {idsPerPod: 131072}"},
	})
}
