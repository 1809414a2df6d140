package eksmodule

import "strings"

// A layout has the effect of one of the module's templates. Between each pair of @ is the name of a variable, which is pasted in
// with no line end added.

const (
	networkOfLinux = ` \
  --ip-family @cluster_ip_family@ --service-@cluster_ip_family@-cidr @cluster_service_cidr@`
	networkOfBottlerocket = "cluster-dns-ip = @cluster_dns_ips@\n"
)

var layoutsWithBootstrap = map[platform]string{
	linux: `#!/bin/bash
set -e
@pre_bootstrap_user_data@CA=@cluster_auth_base64@
ENDPOINT=@cluster_endpoint@
/etc/eks/bootstrap.sh @cluster_name@ @bootstrap_extra_args@ --b64-cluster-ca $CA --apiserver-endpoint $ENDPOINT` + networkOfLinux + `
@post_bootstrap_user_data@`,

	al2023: `apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
spec:
  cluster:
    name: @cluster_name@
    apiServerEndpoint: @cluster_endpoint@
    certificateAuthority: @cluster_auth_base64@
    cidr: @cluster_service_cidr@
`,

	bottlerocket: `[settings.kubernetes]
cluster-name = "@cluster_name@"
api-server = "@cluster_endpoint@"
cluster-certificate = "@cluster_auth_base64@"
` + networkOfBottlerocket + `@bootstrap_extra_args@`,

	windows: `<powershell>
@pre_bootstrap_user_data@[string]$Bootstrap = "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1"
& $Bootstrap -EKSClusterName @cluster_name@ -APIServerEndpoint @cluster_endpoint@ ` +
		`-Base64ClusterCA @cluster_auth_base64@ @bootstrap_extra_args@ 3>&1
@post_bootstrap_user_data@</powershell>
`,
}

var layoutsWithoutBootstrap = map[platform]string{
	linux:        "@pre_bootstrap_user_data@",
	bottlerocket: "@bootstrap_extra_args@",
	windows:      "@pre_bootstrap_user_data@",
}

func (a assembly) layout() string {
	switch {
	case !a.bootstraps:
		return layoutsWithoutBootstrap[a.platform]
	case a.isBefore(20, 0):
		return strings.NewReplacer(networkOfLinux, "", networkOfBottlerocket, "").Replace(layoutsWithBootstrap[a.platform])
	default:
		return layoutsWithBootstrap[a.platform]
	}
}
