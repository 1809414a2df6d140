//go:build linux

package boot

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
)

// The instance that every node is.
const (
	instanceID     = "i-0123456789abcdef0"
	privateDNSName = "ip-10-0-0-10.ec2.internal"
	macAddress     = "02:00:00:00:00:01"
)

// metadataService answers in place of EC2's metadata service, and of DescribeInstances.
type metadataService struct{ userData atomic.Pointer[[]byte] }

var fixedAnswers = map[string]string{
	"/latest/api/token":                     "token",
	"/latest/meta-data/instance-life-cycle": "spot",
	"/latest/meta-data/security-groups":     "a $(reboot)\nb",
	"/latest/meta-data/mac":                 macAddress,
	"/latest/meta-data/local-ipv4":          nodeIPv4,
	"/latest/meta-data/services/domain":     "amazonaws.com",
	"/latest/dynamic/instance-identity/document": `{"instanceId": "` + instanceID +
		`", "region": "us-east-1", "instanceType": "m5.large", "availabilityZone": "us-east-1a"}`,
	"/latest/meta-data/network/interfaces/macs/" + macAddress + "/ipv6s": nodeIPv6,
	"/": "<DescribeInstancesResponse><reservationSet><item><instancesSet><item><instanceId>" + instanceID + "</instanceId>" +
		"<privateDnsName>" + privateDNSName + "</privateDnsName></item></instancesSet></item></reservationSet></DescribeInstancesResponse>",
}

func (m *metadataService) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	const lifetime = "X-Aws-Ec2-Metadata-Token-Ttl-Seconds"
	w.Header().Set(lifetime, request.Header.Get(lifetime))
	switch answer, known := fixedAnswers[request.URL.Path]; {
	case strings.HasPrefix(request.URL.Path, "/latest/meta-data/") && request.Header.Get("X-Aws-Ec2-Metadata-Token") != "token":
		w.WriteHeader(http.StatusUnauthorized)
	case known:
		_, _ = io.WriteString(w, answer)
	case request.URL.Path == "/latest/user-data":
		_, _ = w.Write(*m.userData.Load())
	default:
		http.NotFound(w, request)
	}
}
