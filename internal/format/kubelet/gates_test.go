package kubelet_test

import "testing"

func TestLockedGates(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "featureGates: {SidecarContainers: false} # 1.33",
			Says:  "SidecarContainers is locked on",
			Right: "featureGates: {SidecarContainers: false} # 1.32",
		},
		{
			Wrong: "featureGates: {ImageMaximumGCAge: false} # any-version",
			Want:  refusedInSome,
			Says:  "on Kubernetes 1.35 to 1.37, ",
			Right: "featureGates: {ImageMaximumGCAge: true} # any-version",
		},
		{
			Wrong: "featureGates: {AllowServiceLBStatusOnNonLB: true} # 1.32",
			Says:  "is locked off",
			Right: "featureGates: {AllowServiceLBStatusOnNonLB: false} # 1.32",
		},
		{
			Wrong: "featureGates: {AllBeta: false}",
			Want:  mayNotJoin,
			Says:  "turn gates off one by one",
			Right: "featureGates: {AllBeta: true}",
		},
	})
}

func TestGatesThatNeedAnother(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "featureGates: {DRAWorkloadResourceClaims: true} # 1.36",
			Says:  "DRAWorkloadResourceClaims is on, and needs GenericWorkload",
			Right: "featureGates: {DRAWorkloadResourceClaims: true, GenericWorkload: true} # 1.36",
		},
		{
			Wrong: "featureGates: {UserNamespacesSupport: false} # 1.35",
			Says:  "ProcMountType is on, and needs UserNamespacesSupport",
			Right: "featureGates: {UserNamespacesSupport: false, ProcMountType: false} # 1.35",
		},
		{
			Wrong: "featureGates: {ClusterTrustBundleProjection: true} # 1.35",
			Says:  "needs ClusterTrustBundle",
			Right: "featureGates: {ClusterTrustBundleProjection: true} # 1.34",
		},
		{
			Wrong: "featureGates: {ClusterTrustBundleProjection: true, ClusterTrustBundle: false} # 1.37",
			Says:  "needs ClusterTrustBundle",
			Right: "featureGates: {ClusterTrustBundleProjection: false, ClusterTrustBundle: false} # 1.35",
		},
		{Wrong: "featureGates: {AllAlpha: true} # 1.37", Says: "need beta gates", Right: "featureGates: {AllAlpha: true} # 1.36"},
	})
}

func TestGatesThatAreTurnedOffTooLate(t *testing.T) {
	const noBackOff = "featureGates: {KubeletCrashLoopBackOffMax: false}"
	const noVerification = "featureGates: {KubeletEnsureSecretPulledImages: false}"

	checkRules(t, []rule{
		{Wrong: noBackOff + " # 1.35", Says: "crashLoopBackOff.maxContainerRestartPeriod a default", Right: noBackOff + " # 1.34"},
		{Wrong: noVerification + " # 1.37", Says: "as the flag", Right: "--feature-gates=KubeletEnsureSecretPulledImages=false\n# 1.37"},
	})
}

func TestFieldsThatNeedAGate(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "enableSystemLogQuery: true",
			Says:  "needs the feature gate NodeLogQuery, which is off",
			Right: "enableSystemLogQuery: true\nfeatureGates: {NodeLogQuery: true}",
		},
		{
			Wrong: "enableSystemLogQuery: true # AL2",
			Says:  "set featureGates.NodeLogQuery to true",
			Right: "enableSystemLogQuery: true # Bottlerocket",
		},
		{
			Wrong: "enableSystemLogQuery: true\nfeatureGates: {AllAlpha: false}",
			Says:  "NodeLogQuery",
			Right: "enableSystemLogQuery: true\nfeatureGates: {AllAlpha: true}",
		},
		{
			Wrong: "enableSystemLogQuery: true\nfeatureGates: {AllAlpha: true, NodeLogQuery: false}",
			Says:  "NodeLogQuery",
			Right: "enableSystemLogQuery: false",
		},
		{Wrong: "imageMaximumGCAge: 1h # 1.29", Says: "ImageMaximumGCAge", Right: "imageMaximumGCAge: 1h # 1.30"},
		{
			Wrong: "imageMaximumGCAge: 1h # any-version",
			Want:  refusedInSome,
			Says:  "on Kubernetes 1.29, ",
			Right: "imageMaximumGCAge: 0s # any-version",
		},
		{
			Wrong: "memorySwap: {swapBehavior: LimitedSwap} # any-version",
			Want:  refusedInSome,
			Says:  "featureGates.NodeSwap",
			Right: `memorySwap: {swapBehavior: ""} # any-version`,
		},
		{
			Wrong: "memoryReservationPolicy: TieredReservation # 1.36",
			Says:  "MemoryQoS",
			Right: "memoryReservationPolicy: None # 1.36",
		},
		{
			Wrong: "memoryThrottlingFactor: 0.8\nfeatureGates: {MemoryQoS: false} # 1.37",
			Says:  "MemoryQoS",
			Right: "memoryThrottlingFactor: 0.9\nfeatureGates: {MemoryQoS: false} # 1.37",
		},
		{Wrong: "cpuCFSQuotaPeriod: 99ms", Says: "CustomCPUCFSQuotaPeriod", Right: "cpuCFSQuotaPeriod: 100ms"},
		{Wrong: "cpuCFSQuotaPeriod: 50ms # 1.35", Says: "CustomCPUCFSQuotaPeriod", Right: "cpuCFSQuotaPeriod: 50ms # 1.36"},
		{
			Wrong: "tracing: {samplingRatePerMillion: 0}\nfeatureGates: {KubeletTracing: false}",
			Says:  "KubeletTracing",
			Right: "tracing: {samplingRatePerMillion: 0}",
		},
	})
}

func TestGatesThatTheImageNeeds(t *testing.T) {
	const noRotation = "featureGates: {RotateKubeletServerCertificate: false}"
	const noShutdown = "featureGates: {GracefulNodeShutdown: false}"

	checkRules(t, []rule{
		{Wrong: noRotation, Says: "the image sets serverTLSBootstrap", Right: noRotation + "\nserverTLSBootstrap: false"},
		{Wrong: noRotation + " # AL2", Says: "the image sets serverTLSBootstrap", Right: noRotation + " # Windows2022"},
		{Wrong: noShutdown + " # 1.34", Says: "the image sets shutdownGracePeriod", Right: noShutdown + " # 1.33"},
		{
			Wrong: noShutdown + " # 1.34",
			Says:  "to 0s",
			Right: noShutdown + "\nshutdownGracePeriod: 0s\nshutdownGracePeriodCriticalPods: 0s # 1.34",
		},
	})
}
