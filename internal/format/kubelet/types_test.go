package kubelet_test

import "testing"

func TestTypes(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "maxPods: many", Says: "must be an integer", Right: "maxPods: 58"},
		{Wrong: "maxPods: 58.5", Says: "must be an integer", Right: "maxPods: 58.0"},
		{Wrong: "eventBurst: 2147483648", Says: "must be an integer", Right: "eventBurst: 2147483647"},
		{Wrong: "maxOpenFiles: 1e16", Says: "must be an integer", Right: "maxOpenFiles: 2147483648"},
		{Wrong: "failSwapOn: maybe", Says: "true or false", Right: "failSwapOn: false"},
		{Wrong: "memoryThrottlingFactor: NaN", Says: `a number, not "NaN"`, Right: "memoryThrottlingFactor: 0.5"},
		{Wrong: "syncFrequency: 60", Says: "a duration such as", Right: "syncFrequency: 60s"},
		{
			Wrong: "evictionSoftGracePeriod: {pid.available: 1d}",
			Says:  "a duration such as",
			Right: "evictionSoftGracePeriod: {pid.available: 24h}",
		},
		{Wrong: "clusterDomain: [a]", Says: "must be a string", Right: "clusterDomain: a"},
		{Wrong: "tlsCipherSuites: [1]", Says: "a list of strings", Right: "staticPodURLHeader: {a: [b]}"},
		{Wrong: "reservedMemory: a", Says: "a list of maps", Right: "reservedMemory: ${X}"},
		{Wrong: "reservedMemory: [a]", Says: "a list of maps", Right: "reservedMemory: []"},
		{Wrong: "kubeReserved: {'': 1Gi}", Says: "an empty key", Right: "kubeReserved: {memory: 1Gi}"},
	})
}

func TestAConfigFileIsStrict(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "maxPods: '58'", Says: "leave numbers and booleans unquoted", Right: "maxPods: 58"},
		{Wrong: "failSwapOn: 'false'", Says: "leave numbers and booleans unquoted", Right: "failSwapOn: false"},
		{Wrong: "kubeReserved: {cpu: 1}", Says: "quote strings", Right: "kubeReserved: {cpu: '1'}"},
		{Wrong: "clusterDNS: 10.0.0.10", Says: "write a list in [ ]", Right: "clusterDNS: [10.0.0.10]"},
	})
}
