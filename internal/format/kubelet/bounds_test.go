package kubelet_test

import (
	"fmt"
	"testing"
)

func TestIntegerBounds(t *testing.T) {
	type limit struct {
		// config has a place for the number.
		config       string
		wrong, right int
	}

	var rules []rule
	for _, l := range []limit{
		{config: "eventBurst: %d", wrong: -1, right: 0},
		{config: "eventRecordQPS: %d", wrong: -1, right: 0},
		{config: "healthzPort: %d", wrong: -1, right: 0},
		{config: "imageGCLowThresholdPercent: %d", wrong: -1, right: 0},
		{config: "iptablesDropBit: %d", wrong: -1, right: 0},
		{config: "iptablesMasqueradeBit: %d", wrong: -1, right: 0},
		{config: "kubeAPIBurst: %d", wrong: -1, right: 0},
		{config: "kubeAPIQPS: %d", wrong: -1, right: 0},
		{config: "maxOpenFiles: %d", wrong: -1, right: 0},
		{config: "podsPerCore: %d", wrong: -1, right: 0},
		{config: "readOnlyPort: %d", wrong: -1, right: 0},
		{config: "registryBurst: %d", wrong: -1, right: 0},
		{config: "registryPullQPS: %d", wrong: -1, right: 0},
		{config: "logging: {verbosity: %d}", wrong: -1, right: 0},
		{config: "tracing: {samplingRatePerMillion: %d}", wrong: -1, right: 0},
		{config: "containerLogMaxFiles: %d", wrong: 1, right: 2},
		{config: "containerLogMaxWorkers: %d", wrong: 0, right: 1},
		{config: "maxParallelImagePulls: %d", wrong: 0, right: 1},
		{config: "maxPods: %d", wrong: -1, right: 1},
		{config: "nodeLeaseDurationSeconds: %d", wrong: -1, right: 1},
		{config: "nodeStatusMaxImages: %d", wrong: -2, right: -1},
		{config: "oomScoreAdj: %d", wrong: -1001, right: -1000},
		{config: "port: %d", wrong: -1, right: 1},
		{config: "userNamespaces: {idsPerPod: %d}", wrong: 65535, right: 65536},
		{config: "healthzPort: %d", wrong: 65536, right: 65535},
		{config: "port: %d", wrong: 65536, right: 65535},
		{config: "readOnlyPort: %d", wrong: 65536, right: 65535},
		{config: "imageGCHighThresholdPercent: %d", wrong: 101, right: 100},
		{config: "iptablesDropBit: %d", wrong: 32, right: 31},
		{config: "iptablesMasqueradeBit: %d", wrong: 32, right: 31},
		{config: "oomScoreAdj: %d", wrong: 1001, right: 1000},
		{config: "tracing: {samplingRatePerMillion: %d}", wrong: 1000001, right: 1000000},
		{config: "userNamespaces: {idsPerPod: %d}", wrong: 4294967296, right: 4294901760},
	} {
		rules = append(rules, rule{
			Wrong: fmt.Sprintf(l.config, l.wrong),
			Says:  fmt.Sprintf(`, not "%d"`, l.wrong),
			Right: fmt.Sprintf(l.config, l.right),
		})
	}
	checkRules(t, rules)
}

func TestDurationBounds(t *testing.T) {
	const quotaGate = "\nfeatureGates: {CustomCPUCFSQuotaPeriod: true}"
	const backOff = "crashLoopBackOff: {maxContainerRestartPeriod: "

	checkRules(t, []rule{
		{Wrong: "containerLogMonitorInterval: 2999ms", Says: "at least 3s", Right: "containerLogMonitorInterval: 3s"},
		{Wrong: "runtimeRequestTimeout: -1ns", Says: "above 0s", Right: "runtimeRequestTimeout: 1ns"},
		{Wrong: "syncFrequency: -1ns", Says: "above 0s", Right: "syncFrequency: 1ns"},
		{Wrong: "logging: {flushFrequency: -1}", Says: "above 0s", Right: "logging: {flushFrequency: 1}"},
		{Wrong: "cpuCFSQuotaPeriod: 999us" + quotaGate, Says: "1ms to 1s", Right: "cpuCFSQuotaPeriod: 1ms" + quotaGate},
		{Wrong: "cpuCFSQuotaPeriod: 1001ms" + quotaGate, Says: "1ms to 1s", Right: "cpuCFSQuotaPeriod: 1s" + quotaGate},
		{Wrong: backOff + "999ms} # 1.35", Says: "1s to 5m0s", Right: backOff + "1s} # 1.35"},
		{Wrong: backOff + "301s} # 1.35", Says: "1s to 5m0s", Right: backOff + "300s} # 1.35"},
	})
}

func TestChoices(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "topologyManagerPolicy: BestEffort",
			Says:  "one of none, best-effort, restricted, single-numa-node",
			Right: "topologyManagerPolicy: best-effort",
		},
		{Wrong: "topologyManagerScope: Pod", Says: "one of container, pod", Right: "topologyManagerScope: pod"},
		{Wrong: "cpuManagerPolicy: Static", Says: "one of none, static", Right: "cpuManagerPolicy: static"},
		{Wrong: "memoryManagerPolicy: none", Says: "one of None, Static", Right: "memoryManagerPolicy: None"},
		{Wrong: "hairpinMode: veth", Says: "one of promiscuous-bridge, hairpin-veth, none", Right: "hairpinMode: hairpin-veth"},
		{Wrong: "authorization: {mode: webhook}", Says: "one of AlwaysAllow, Webhook", Right: "authorization: {mode: Webhook}"},
		{Wrong: "logging: {format: JSON}", Says: "one of text, json", Right: "logging: {format: json}"},
		{Wrong: "tlsMinVersion: TLS12", Says: "VersionTLS12, VersionTLS13", Right: `tlsMinVersion: ""`},
		{
			Wrong: "configMapAndSecretChangeDetectionStrategy: get",
			Says:  "Get, Cache, Watch",
			Right: "configMapAndSecretChangeDetectionStrategy: Get",
		},
		{
			Wrong: "imagePullCredentialsVerificationPolicy: Never # 1.35",
			Says:  "one of NeverVerify,",
			Right: "imagePullCredentialsVerificationPolicy: NeverVerify # 1.35",
		},
	})
}

func TestAZeroThatKubeletKeeps(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "port: 0 # 1.31", Says: `port cannot be "0"`, Right: "port: 0 # 1.32"},
		{
			Wrong: "port: 0 # any-version",
			Want:  refusedInSome,
			Says:  "on Kubernetes 1.29 to 1.31, ",
			Right: "port: 0 # any-version Bottlerocket",
		},
		{Wrong: "--sync-frequency=0s", Says: "remove it, to get the default", Right: "syncFrequency: 0s"},
		{Wrong: "--container-log-max-size=", Says: `cannot be ""`, Right: `containerLogMaxSize: ""`},
		{Wrong: `address: "" # 1.31`, Says: `address cannot be ""`, Right: "--address=\n# 1.31"},
		{Wrong: `podLogsDir: "" # any-version`, Want: refusedInSome, Says: "on Kubernetes 1.30 to 1.31, ", Right: `podLogsDir: "" # 1.32`},

		{Wrong: "maxPods: 0 # 1.32", Want: ignored, Says: "the node takes 110 pods", Right: "maxPods: 1 # 1.32"},
		{Wrong: "maxPods: 0 # 1.31", Want: ignored, Says: "the node takes no pods", Right: "maxPods: 1 # 1.31"},
		{Wrong: "--max-pods=0", Want: ignored, Says: "the node takes no pods", Right: "--max-pods=1"},
	})
}
