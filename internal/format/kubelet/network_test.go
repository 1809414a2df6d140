package kubelet_test

import "testing"

func TestAddresses(t *testing.T) {
	checkRules(t, []rule{
		{
			Wrong: "clusterDNS: [10.0.0.256]",
			Want:  "error cluster-invalid:1",
			Says:  "not an IP address",
			Right: "clusterDNS: [10.0.0.255, 'fd00::a']",
		},
		{
			Wrong: "--cluster-dns=fe80::1%eth0 --cluster-dns=10.0.0.10",
			Want:  "error cluster-invalid:1",
			Says:  "not an IP address",
			Right: "--cluster-dns=fe80::1",
		},
		{Wrong: "address: localhost", Says: "an IP address", Right: "address: 127.0.0.1"},
		{Wrong: "--healthz-bind-address=localhost", Says: "an IP address", Right: "healthzBindAddress: localhost"},
		{Wrong: "--healthz-bind-address=a", Says: "an IP address", Right: "--healthz-bind-address="},
	})
}

func TestEndpoints(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "contentType: json", Says: "application/json", Right: "contentType: application/json"},
		{Wrong: "contentType: text/plain", Says: "application/json", Right: `contentType: ""`},
		{Wrong: "imageServiceEndpoint: tcp://a # tcp://a", Says: "a socket", Right: "imageServiceEndpoint: unix://a # unix://a"},
		{
			Wrong: "containerRuntimeEndpoint: npipe://a # npipe://a",
			Says:  "a socket",
			Right: "containerRuntimeEndpoint: npipe://a # Windows2022",
		},
		{Wrong: "tracing: {endpoint: 'http://a:4317'}", Says: "a gRPC address", Right: "tracing: {endpoint: 'dns://a:4317'}"},
		{Wrong: "tracing: {endpoint: ''} # 1.30", Says: "cannot be empty", Right: "tracing: {endpoint: ''} # 1.31"},
		{Wrong: "tracing: {endpoint: ''} # 1.29", Says: "cannot be empty", Right: "tracing: {endpoint: 'a:4317'} # 1.29"},
	})
}

func TestCipherSuites(t *testing.T) {
	const suites = "tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384"

	checkRules(t, []rule{
		{
			Wrong: "tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA25]",
			Says:  "there is no cipher suite",
			Right: "tlsCipherSuites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]",
		},
		{Wrong: suites + "]", Says: "HTTP/2 needs", Right: suites + ", TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]"},
		{Wrong: suites + "]\ntlsMinVersion: VersionTLS12", Says: "HTTP/2 needs", Right: suites + "]\ntlsMinVersion: VersionTLS13"},
		{Wrong: suites + "]", Says: "add TLS_", Right: "tlsCipherSuites: []"},
	})
}

func TestPorts(t *testing.T) {
	checkRules(t, []rule{
		{Wrong: "readOnlyPort: 10250", Says: "port and readOnlyPort are both 10250", Right: "readOnlyPort: 10250\nport: 10251"},
		{
			Wrong: "healthzPort: 10250",
			Want:  mayNotJoin,
			Says:  "healthzPort and port are both 10250",
			Right: "healthzPort: 10250\nport: 10251",
		},
		{Wrong: "port: 10248", Want: mayNotJoin, Says: "healthzPort and port are both 10248", Right: "port: 10248\nhealthzPort: 0"},
		{
			Wrong: "readOnlyPort: 10248",
			Want:  mayNotJoin,
			Says:  "healthzPort and readOnlyPort are both 10248",
			Right: "readOnlyPort: 0\nhealthzPort: 0",
		},
	})
}
