package kubelet_test

import "testing"

func TestReservations(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "kubeReserved: {hugepages-2Mi: 2Mi}",
			Says:  "its keys are cpu, memory, ephemeral-storage, pid",
			Right: "kubeReserved: {memory: 2Mi}",
		},
		{Wrong: "systemReserved: {memroy: 1Gi}", Says: "did you mean", Right: "systemReserved: {memory: 1Gi}"},
		{Wrong: "kubeReserved: {cpu: -1m}", Says: "a quantity such as", Right: `kubeReserved: {cpu: "0"}`},
		{Wrong: "systemReserved: {memory: 1GB}", Says: "a quantity such as", Right: "systemReserved: {memory: 1G}"},
		{Wrong: "qosReserved: {cpu: 50%}", Says: `no key "cpu"`, Right: "qosReserved: {memory: 50%}"},
		{Wrong: "qosReserved: {memory: 101%}", Says: "0% to 100%", Right: "qosReserved: {memory: 100%}"},
		{Wrong: `qosReserved: {memory: "50"}`, Says: "0% to 100%", Right: "qosReserved: {memory: 0%}"},
		{Wrong: "--reserved-cpus=0-\n# AL2", Says: "a list of CPUs", Right: "--reserved-cpus=0-1,4\n# AL2"},
		{Wrong: "--reserved-cpus=2-1\n# AL2", Says: "a list of CPUs", Right: "--reserved-cpus=1-1\n# AL2"},
	})
}

func TestEviction(t *testing.T) {
	const soft = "evictionSoft: {memory.available: "
	const grace = "\nevictionSoftGracePeriod: {"

	checkRules(t, []rule{
		{Wrong: "evictionHard: {memory.free: 1Gi}", Says: `no key "memory.free"`, Right: "evictionHard: {containerfs.available: 1Gi}"},
		{Wrong: "evictionMinimumReclaim: {memory: 1Gi}", Says: `no key "memory"`, Right: "evictionMinimumReclaim: {memory.available: 1Gi}"},
		{Wrong: "evictionSoftGracePeriod: {memory: 1m}", Says: `no key "memory"`, Right: "evictionSoftGracePeriod: {memory.available: 1m}"},
		{Wrong: `evictionHard: {memory.available: "0"}`, Says: "a positive quantity", Right: `evictionHard: {memory.available: "1"}`},
		{Wrong: "evictionHard: {memory.available: -1%}", Says: "0% to 100%", Right: "evictionHard: {memory.available: 0%}"},
		{Wrong: "evictionHard: {memory.available: 100.1%}", Says: "0% to 100%", Right: "evictionHard: {memory.available: 100%}"},
		{
			Wrong: "evictionMinimumReclaim: {memory.available: -1Mi}",
			Says:  "a quantity",
			Right: `evictionMinimumReclaim: {memory.available: "0"}`,
		},
		{
			Wrong: "evictionMinimumReclaim: {memory.available: 0%}",
			Says:  "above 0%",
			Right: "evictionMinimumReclaim: {memory.available: 0.1%}",
		},

		{Wrong: soft + "1%}", Says: "set evictionSoftGracePeriod.memory.available too", Right: soft + "0%}"},
		{Wrong: soft + "99%}", Says: "has no grace period", Right: soft + "100%}"},
		{
			Wrong: soft + "5%}" + grace + "nodefs.available: 1m}",
			Says:  "has no grace period",
			Right: soft + "5%}" + grace + "memory.available: 1m}",
		},
		{
			Wrong: soft + "101%}" + grace + "memory.available: 1m}",
			Says:  "0% to 100%",
			Right: soft + "1Gi}" + grace + "memory.available: 1m}",
		},
		{
			Wrong: "evictionSoftGracePeriod: {pid.available: -1s}",
			Says:  "not negative",
			Right: "evictionSoftGracePeriod: {pid.available: 0s}",
		},
	})
}

func TestMemory(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "memoryThrottlingFactor: 0", Says: "above 0", Right: "memoryThrottlingFactor: 0.01"},
		{Wrong: "memoryThrottlingFactor: 1.01", Says: "at most 1", Right: "memoryThrottlingFactor: 1"},
		{Wrong: "memorySwap: {swapBehavior: limited}", Says: `cannot be "limited"`, Right: "memorySwap: {swapBehavior: LimitedSwap}"},
		{
			Wrong: "memorySwap: {swapBehavior: UnlimitedSwap} # 1.30",
			Says:  `cannot be "UnlimitedSwap"`,
			Right: "memorySwap: {swapBehavior: UnlimitedSwap}\nfeatureGates: {NodeSwap: true} # 1.29",
		},
		{
			Wrong: "memorySwap: {swapBehavior: NoSwap}\nfeatureGates: {NodeSwap: true} # 1.29",
			Says:  `cannot be "NoSwap"`,
			Right: "memorySwap: {swapBehavior: NoSwap} # 1.30",
		},
	})
}

func TestValuesOfTheNode(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "registerNode: false", Says: "the node never joins", Right: "registerNode: true"},
		{Wrong: "runOnce: true", Says: "the node never joins", Right: "runOnce: false"},
		{Wrong: "containerLogMaxSize: 10MB", Says: "a quantity such as 10Mi", Right: "containerLogMaxSize: 10Mi"},
		{Wrong: "podLogsDir: var/log", Says: "an absolute path", Right: "podLogsDir: var/log # Windows2022"},
		{Wrong: "podLogsDir: /var/log/", Says: "an absolute path", Right: "podLogsDir: /var/log"},
		{Wrong: "podLogsDir: /var/lög", Says: "in ASCII", Right: "podLogsDir: /var/log"},
		{Wrong: `showHiddenMetricsForVersion: "1.33"`, Says: "version before kubelet's own", Right: `showHiddenMetricsForVersion: "1.32"`},
		{Wrong: `showHiddenMetricsForVersion: "1.31"`, Says: "version before kubelet's own", Right: `showHiddenMetricsForVersion: ""`},
		{
			Wrong: "shutdownGracePeriodByPodPriority: [{priority: 0, shutdownGracePeriodSeconds: 60s}]",
			Says:  "a list of {priority",
			Right: "shutdownGracePeriodByPodPriority: [{priority: 0, shutdownGracePeriodSeconds: 60}]",
		},
	})
}

func TestSysctls(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "allowedUnsafeSysctls: [vm.max_map_count]",
			Says:  "not a namespaced sysctl",
			Right: "allowedUnsafeSysctls: [vm.max_map_count] # Windows2022",
		},
		{
			Wrong: "allowedUnsafeSysctls: [kernel.*]",
			Says:  `"kernel.*"`,
			Right: "allowedUnsafeSysctls: [kernel.shm*, kernel.msg*, kernel.sem]",
		},
		{
			Wrong: "allowedUnsafeSysctls: [net.ipv4.*.x]",
			Says:  `"net.ipv4.*.x"`,
			Right: "allowedUnsafeSysctls: [net.ipv4.*, net/ipv4/ip_forward]",
		},
		{Wrong: "allowedUnsafeSysctls: [fs.file-max]", Says: `"fs.file-max"`, Right: "allowedUnsafeSysctls: [fs.mqueue.msg_max]"},
	})
}
