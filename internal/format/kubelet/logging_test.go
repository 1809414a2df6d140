package kubelet_test

import "testing"

func TestLogging(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "logging: {format: json}\nfeatureGates: {LoggingBetaOptions: false}",
			Says:  "LoggingBetaOptions",
			Right: "logging: {format: text}\nfeatureGates: {LoggingBetaOptions: false}",
		},
		{
			Wrong: "logging: {vmodule: [{verbosity: 3}]}",
			Says:  "a list of {filePattern",
			Right: "logging: {vmodule: [{filePattern: a, verbosity: 3}]}",
		},
		{
			Wrong: "logging: {vmodule: [{filePattern: a=b}]}",
			Says:  "a list of {filePattern",
			Right: "logging: {vmodule: [${X}], format: json}",
		},
		{
			Wrong: "logging: {vmodule: [{filePattern: a}], format: json}",
			Says:  "cannot be combined",
			Right: "logging: {vmodule: [], format: json}",
		},
	})
}

func TestLoggingOptions(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "logging: {options: {json: {splitStream: true}}}",
			Want:  ignored,
			Says:  "pass --log-json-split-stream",
			Right: "logging: {options: {json: {splitStream: false}}}",
		},
		{
			Wrong: "--log-json-split-stream",
			Says:  "LoggingAlphaOptions",
			Right: "--log-json-split-stream --feature-gates=LoggingAlphaOptions=true",
		},
		{
			Wrong: "logging: {options: {json: {infoBufferSize: 1}}}",
			Says:  "LoggingAlphaOptions",
			Right: "logging: {options: {json: {infoBufferSize: 0}}}",
		},
		{
			Wrong: "logging: {options: {json: {infoBufferSize: big}}}",
			Says:  "a quantity such as 64Ki",
			Right: "logging: {options: {json: {infoBufferSize: '0'}}}",
		},
	})
}
