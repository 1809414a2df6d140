package conformance

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net"
	"testing"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/aws/karpenter-provider-aws/pkg/providers/amifamily"
	"github.com/aws/karpenter-provider-aws/pkg/providers/amifamily/bootstrap"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	karpv1 "sigs.k8s.io/karpenter/pkg/apis/v1"
	"sigs.k8s.io/karpenter/pkg/cloudprovider"
	"sigs.k8s.io/karpenter/pkg/scheduling"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

func coreTaints(taints []userdata.Taint) (converted []corev1.Taint) {
	for _, taint := range taints {
		converted = append(converted, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: corev1.TaintEffect(taint.Effect)})
	}
	return converted
}

// peer is the encoder that Karpenter's own resolver sets up for the same input,
// on an instance type that holds 110 pods.
func peer(tb testing.TB, c userdata.Config) bootstrap.Bootstrapper {
	class := &awsv1.EC2NodeClass{
		Spec: awsv1.EC2NodeClassSpec{AMIFamily: new(string(c.Family))}, Status: awsv1.EC2NodeClassStatus{AMIs: []awsv1.AMI{{ID: "ami-1"}}},
	}
	check(tb, json.Unmarshal(must(json.Marshal(c.Kubelet))(tb), &class.Spec.Kubelet))
	if len(c.UserData) > 0 {
		class.Spec.UserData = &c.UserData[0].Content
	}
	if c.InstanceStore != "" {
		class.Spec.InstanceStorePolicy = new(awsv1.InstanceStorePolicyRAID0)
	}
	r := rendered{Config: c}
	options := &amifamily.Options{
		ClusterName: c.Cluster.Name, ClusterEndpoint: c.Cluster.Endpoint, CABundle: &c.Cluster.CertificateAuthority,
		ClusterCIDR: &c.Cluster.ServiceCIDR,
		KubeDNSIP:   net.ParseIP(r.wantDNS()), Labels: r.wantLabels(), InstanceStorePolicy: class.Spec.InstanceStorePolicy,
	}
	claim := &karpv1.NodeClaim{Spec: karpv1.NodeClaimSpec{Taints: coreTaints(c.Taints), StartupTaints: coreTaints(c.StartupTaints)}}
	instanceType := &cloudprovider.InstanceType{
		Requirements: scheduling.NewRequirements(), Capacity: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("110")},
	}
	return must(amifamily.NewDefaultResolver("us-east-1").Resolve(class, claim, []*cloudprovider.InstanceType{instanceType}, "on-demand",
		"default", options, "", 0))(tb)[0].UserData
}

func peerText(t *testing.T, c userdata.Config) (string, error) {
	encoded, err := peer(t, c).Script(t.Context())
	return string(must(base64.StdEncoding.DecodeString(encoded))(t)), err
}

// forKarpenter adds what Karpenter's controller would.
func forKarpenter(c userdata.Config) userdata.Config {
	kubelet := userdata.Kubelet{"maxPods": 110}
	maps.Copy(kubelet, c.Kubelet)
	c.Target, c.Kubelet = userdata.Karpenter, kubelet
	return c
}

// BenchmarkRender is udgen's Render, with its checks, beside Karpenter's Script.
func BenchmarkRender(b *testing.B) {
	for _, family := range sample.Families {
		config := forKarpenter(sample.Typical(family))
		b.Run("family="+string(family)+"/tool=karpenter", func(b *testing.B) {
			for encoder := peer(b, config); b.Loop(); {
				if _, err := encoder.Script(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run("family="+string(family)+"/tool=udgen", func(b *testing.B) {
			for b.Loop() {
				if _, err := userdata.Render(config); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
