package finding

// The beginnings that the examples share. None ends in a newline, so that an example can go on at the start of a line.
const (
	nodeGroup = `apiVersion: udgen/v1
kind: NodeGroup
`
	al2Group          = nodeGroup + "family: AL2"
	al2023Group       = nodeGroup + "family: AL2023"
	bottlerocketGroup = nodeGroup + "family: Bottlerocket"
	windowsGroup      = nodeGroup + "family: Windows2022"
	customGroup       = nodeGroup + "family: Custom"

	// clusterGroup has all the cluster's details but the CA.
	clusterGroup = al2023Group + `
cluster:
  name: prod
  endpoint: https://example.eks.amazonaws.com
  serviceCIDR: 10.100.0.0/16`

	nodeConfigGroup = al2023Group + `
userData: |
  apiVersion: node.eks.aws/v1alpha1
  kind: NodeConfig
  spec:`

	mimeStart = `MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="B"

--B`

	// karpenterClass lacks its image.
	karpenterClass = `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  instanceProfile: eks-nodes
  subnetSelectorTerms: [{id: subnet-0123456789abcdef0}]
  securityGroupSelectorTerms: [{id: sg-0123456789abcdef0}]`

	al2023Class = karpenterClass + `
  amiSelectorTerms: [{alias: al2023@latest}]`

	// karpenterPool lacks its requirements.
	karpenterPool = `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: web}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}`
)

// A dry run needs no AWS if it has all the cluster's details, and IDs in place of selectors.
const (
	dryRun = "udgen create-launch-template nodes.yaml --dry-run --cluster-name prod --cluster-ca-file ca.pem " +
		"--cluster-endpoint https://example.eks.amazonaws.com --service-cidr 10.100.0.0/16"

	launchableGroup = al2023Group + `
launch:
  ami: ami-0123456789abcdef0
  securityGroups: [sg-0123456789abcdef0]`

	launchableClass = karpenterClass + `
  amiFamily: AL2023
  amiSelectorTerms: [{id: ami-0123456789abcdef0}]`
)

// exampleCA is self-signed, and its key was not kept.
const exampleCA = `-----BEGIN CERTIFICATE-----
MIIBJzCBzqADAgECAgEBMAoGCCqGSM49BAMCMBIxEDAOBgNVBAMMB2V4YW1wbGUw
IBcNMjYxMjI5MDc0NDQxWhgPMjEyNjEyMDUwNzQ0NDFaMBIxEDAOBgNVBAMMB2V4
YW1wbGUwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAARbQ1pl+K4VfGdTe1qckZwZ
3lViBVReU+BJwzk+QOkxqrrfWpjFWPPEhRMr20HoK3uEeg+PcSxbilgWQMWgsRsT
oxMwETAPBgNVHRMBAf8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQDsrSDUUoeM
dXv/rah05FqxFnW7koUjwmFW9P03/HMrawIgF1AUpHakwFsfN5miNW8oWgeAUu0R
20b+YiGqPqQSpNY=
-----END CERTIFICATE-----`
