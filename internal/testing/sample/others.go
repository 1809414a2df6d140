package sample

import "strings"

// WithCluster fills in @CA and @URL.
func WithCluster(s string) string {
	return strings.NewReplacer("@CA", Cluster().CertificateAuthority, "@URL", Cluster().Endpoint).Replace(s)
}

// Pieces of other tools' user data, for WithCluster.
const (
	NodeConfigPart = "Content-Type: application/node.eks.aws\n\n" + NodeConfig
	ClusterPart    = NodeConfigPart +
		"spec:\n  cluster: {name: prod, apiServerEndpoint: '@URL', certificateAuthority: @CA, cidr: 10.100.0.0/16}\n"
	PlainCall = "#!/bin/bash\n/etc/eks/bootstrap.sh prod --apiserver-endpoint @URL --b64-cluster-ca @CA --dns-cluster-ip 10.100.0.10\n"
)
