package fakeaws

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/testing/sample"
)

// Account is what exists before udgen makes anything.
type Account struct {
	Images     []Image
	Parameters map[string]string
	// Capacity limits the instances that are left in a market.
	Capacity map[string]int
	// Paged gives each item a page of its own, with empty pages between.
	Paged          bool
	HasAccessEntry bool
	// ProfilePath is that of the one instance profile.
	ProfilePath string
	// HasTwinVPC adds a VPC whose subnet and security group have the same tags as the cluster's.
	HasTwinVPC bool
}

// Image is a machine image. Empty fields mean x86_64, amazon, not deprecated, and no disk that EC2 tells of.
type Image struct {
	ID, Name, Created, Architecture, Owner, Deprecated string
	RootDevice                                         string
	RootGiB                                            int
}

func newAccount() Account {
	const eks = "/aws/service/eks/optimized-ami/1.32/"
	a := Account{Parameters: map[string]string{}, Capacity: map[string]int{}, HasAccessEntry: true}
	for _, image := range [][4]string{
		{"ami-a2", "amazon-eks-node-1.32-v20250620", "", eks + "amazon-linux-2/recommended"},
		{"ami-a2023", "amazon-eks-node-al2023-x86_64-standard-1.32-v20250620", "", eks + "amazon-linux-2023/x86_64/standard/recommended"},
		{
			"ami-a2023a", "amazon-eks-node-al2023-arm64-standard-1.32-v20250620", "arm64",
			eks + "amazon-linux-2023/arm64/standard/recommended",
		},
		{"ami-a2023d", "amazon-eks-node-al2023-x86_64-nvidia-1.32-v20250620", "", eks + "amazon-linux-2023/x86_64/nvidia/recommended"},
		{"ami-a2023e", "amazon-eks-node-al2023-x86_64-neuron-1.32-v20250620", "", eks + "amazon-linux-2023/x86_64/neuron/recommended"},
		{"ami-b0", "bottlerocket-aws-k8s-1.32-x86_64-v1.46.0-0a1b2c3d", "", "/aws/service/bottlerocket/aws-k8s-1.32/x86_64/latest"},
		{
			"ami-c0", "Windows_Server-2022-English-Core-EKS_Optimized-1.32-2025.06.13", "",
			"/aws/service/ami-windows-latest/Windows_Server-2022-English-Core-EKS_Optimized-1.32",
		},
	} {
		a.Images = append(a.Images, Image{ID: image[0], Name: image[1], Architecture: image[2], Created: "2025-06-20"})
		a.Parameters[image[3]+"/image_id"] = image[0]
	}
	return a
}

func (s *Server) describeCluster(call Call) Reply {
	if call.Get("Name") != "prod" {
		return Reply{http.StatusNotFound, `{"code": "ResourceNotFoundException", "message": "No cluster found"}`}
	}
	cluster := sample.Cluster()
	return Reply{http.StatusOK, fmt.Sprintf(`{"cluster": {"name": "prod", "version": "1.32", "status": "ACTIVE", "endpoint": %q,
		"certificateAuthority": {"data": %q}, "kubernetesNetworkConfig": {"ipFamily": "ipv4", "serviceIpv4Cidr": %q},
		"resourcesVpcConfig": {"vpcId": "vpc-1", "clusterSecurityGroupId": "sg-c1", "subnetIds": ["subnet-cc"]},
		"accessConfig": {"authenticationMode": "API"}}}`,
		cluster.Endpoint, cluster.CertificateAuthority, cluster.ServiceCIDR)}
}

func (s *Server) describeAccessEntry(Call) Reply {
	if !s.HasAccessEntry {
		return Reply{http.StatusNotFound, `{"code": "ResourceNotFoundException", "message": "No access entry"}`}
	}
	return Reply{http.StatusOK, `{"accessEntry": {"type": "EC2_LINUX"}}`}
}

func (s *Server) getParameter(call Call) Reply {
	if value, found := s.Parameters[call.Get("Name")]; found {
		return Reply{http.StatusOK, fmt.Sprintf(`{"Parameter": {"Value": %q}}`, value)}
	}
	return Reply{http.StatusBadRequest, `{"__type": "ParameterNotFound"}`}
}

func (s *Server) instanceProfile(call Call) Reply {
	if role := call.Get("RoleName"); role != "" && role != "eks-nodes" {
		return Reply{http.StatusNotFound, wrap("ErrorResponse", wrap("Error", element("Code", "NoSuchEntity")))}
	}
	profile := element("InstanceProfileName", "nodes") + element("Path", cmp.Or(s.ProfilePath, "/")) +
		wrap("Roles", wrap("member", element("Arn", "arn:aws:iam::111122223333:role/eks-nodes")))
	return success(wrap(call.Action+"Result", wrap("InstanceProfile", profile), wrap("InstanceProfiles", wrap("member", profile))))
}

// matches applies the call's filters to an item's fields.
func matches(call Call, fields map[string]string) bool {
	for i := 1; call.Has(fmt.Sprintf("Filter.%d.Name", i)); i++ {
		value, has := fields[call.Get(fmt.Sprintf("Filter.%d.Name", i))]
		if !has || !slices.ContainsFunc(call.List(fmt.Sprintf("Filter.%d.Value", i)), func(pattern string) bool {
			matched, _ := path.Match(pattern, value)
			return matched
		}) {
			return false
		}
	}
	return true
}

func (s *Server) page(call Call, set string, items []string) Reply {
	next := ""
	if page, _ := strconv.Atoi(call.Get("NextToken")); s.Paged && page < 2*len(items) {
		items, next = items[page/2:page/2+page%2], element("nextToken", page+1)
	} else if s.Paged {
		items = nil
	}
	for i, item := range items {
		items[i] = wrap("item", item)
	}
	return success(wrap(set, items...), next)
}

func (s *Server) describeImages(call Call) Reply {
	var items []string
	for _, image := range s.Images {
		owners := call.List("Owner")
		if !matches(call, map[string]string{"state": "available", "image-id": image.ID, "name": image.Name}) ||
			(owners != nil && !slices.Contains(owners, cmp.Or(image.Owner, "amazon"))) {
			continue
		}
		items = append(items, element("imageId", image.ID)+element("name", image.Name)+element("architecture",
			cmp.Or(image.Architecture, "x86_64"))+
			element("creationDate", image.Created+"T00:00:00.000Z")+element("deprecationTime",
			cmp.Or(image.Deprecated, "2999-01-01")+"T00:00:00.000Z")+image.diskXML())
	}
	return s.page(call, "imagesSet", items)
}

func (image Image) diskXML() string {
	if image.RootDevice == "" {
		return ""
	}
	return element("rootDeviceName", image.RootDevice) + wrap("blockDeviceMapping", wrap("item", element("deviceName", image.RootDevice),
		wrap("ebs", element("snapshotId", "snap-1"), element("volumeSize", image.RootGiB))))
}

var instanceTypes = map[string]struct {
	cpus, interfaces, addresses int
	accelerator                 string
}{
	"t3.medium": {2, 3, 6, ""}, "m5.large": {2, 3, 10, ""}, "m6i.large": {2, 3, 10, ""}, "m7i.large": {2, 3, 10, ""},
	"m7g.large":  {2, 3, 10, ""},
	"m5.4xlarge": {16, 8, 30, ""}, "m5.24xlarge": {96, 15, 50, ""}, "p5.48xlarge": {192, 2, 50, "gpuInfo"},
	"g5.xlarge": {4, 4, 15, "gpuInfo"}, "g6.xlarge": {4, 4, 15, "gpuInfo"}, "inf2.xlarge": {4, 4, 15, "neuronInfo"},
}

func (s *Server) describeInstanceTypes(call Call) Reply {
	var items []string
	for _, name := range call.List("InstanceType") {
		info, known := instanceTypes[name]
		if !known {
			return Failure(http.StatusBadRequest, "InvalidInstanceType", "The following supplied instance types do not exist: ["+name+"]")
		}
		architecture := "x86_64"
		if strings.Contains(name, "g.") {
			architecture = "arm64"
		}
		items = append(items, element("instanceType", name)+element("hypervisor", "nitro")+wrap(cmp.Or(info.accelerator, "none"))+
			wrap("vCpuInfo", element("defaultVCpus", info.cpus))+wrap("processorInfo",
			wrap("supportedArchitectures", element("item", architecture)))+
			wrap("networkInfo", element("maximumNetworkInterfaces", 64), element("ipv4AddressesPerInterface", info.addresses),
				element("defaultNetworkCardIndex", 0),
				wrap("networkCards", wrap("item", element("networkCardIndex", 0), element("maximumNetworkInterfaces", info.interfaces)))))
	}
	return s.page(call, "instanceTypeSet", items)
}

// A subnet's ID ends in its zone and its share of free addresses.
var subnets = []string{"subnet-0a1", "subnet-0a2", "subnet-0b1"}

// vpcOf is the twin VPC for an ID that starts with f.
func vpcOf(id string) string { return lo.Ternary(strings.Contains(id, "-f"), "vpc-2", "vpc-1") }

func (s *Server) withTwin(ids []string, twin string) []string {
	return lo.Ternary(s.HasTwinVPC, append([]string{twin}, ids...), ids)
}

func zoneOf(subnet string) string { return "us-east-1" + subnet[len(subnet)-2:len(subnet)-1] }

func (s *Server) describeSubnets(call Call) Reply {
	var items []string
	for _, id := range s.withTwin(subnets, "subnet-fa9") {
		if matches(call, map[string]string{
			"subnet-id": id, "tag:karpenter.sh/discovery": "prod", "tag:kubernetes.io/role/internal-elb": "1",
		}) {
			items = append(items,
				element("subnetId", id)+element("vpcId", vpcOf(id))+element("availabilityZone",
					zoneOf(id))+element("availableIpAddressCount", id[len(id)-1:]+"00"))
		}
	}
	return s.page(call, "subnetSet", items)
}

func (s *Server) describeSecurityGroups(call Call) Reply {
	var items []string
	for _, id := range s.withTwin([]string{"sg-02", "sg-01"}, "sg-f1") {
		if matches(call, map[string]string{"group-id": id, "group-name": "nodes-" + id, "tag:karpenter.sh/discovery": "prod"}) {
			items = append(items, element("groupId", id)+element("vpcId", vpcOf(id)))
		}
	}
	return s.page(call, "securityGroupInfo", items)
}
