package conformance

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	nodeadm "github.com/awslabs/amazon-eks-ami/nodeadm/api/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	kubeletconfig "k8s.io/kubelet/config/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/udgen/udgen/userdata"
)

// wantLabels are the settings' labels and udgen's own.
func (r rendered) wantLabels() map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, r.Labels)
	if r.Target != userdata.EKSFragment {
		labels["karpenter.sh/do-not-sync-taints"] = "true"
	}
	return labels
}

// wantTaints are the settings' taints and the target's.
func (r rendered) wantTaints() (taints []string) {
	for _, taint := range slices.Concat(r.Taints, r.StartupTaints) {
		taints = append(taints, taint.String())
	}
	if r.Target == userdata.Karpenter {
		taints = append(taints, "karpenter.sh/unregistered:NoExecute")
	}
	return slices.Compact(taints)
}

func (r rendered) wantDNS() string {
	if len(r.Cluster.DNS) > 0 {
		return r.Cluster.DNS[0]
	}
	return strings.NewReplacer(".0/16", ".10", ".0/20", ".10", "/108", "a").Replace(r.Cluster.ServiceCIDR)
}

func TestNodeadmAndKubeletDecodeTheNodeConfig(t *testing.T) {
	for _, r := range corpus(t, "AL2023") {
		t.Run(r.name, func(t *testing.T) {
			var generated []byte
			for _, part := range strictParts(t, r.Text) {
				if part.Type == nodeConfigType {
					generated = part.Content
					check(t, yaml.Unmarshal(generated, new(nodeadm.NodeConfig))) // the user's may have fields newer than these types
				}
			}
			var config nodeadm.NodeConfig
			var kubelet kubeletconfig.KubeletConfiguration
			check(t, yaml.UnmarshalStrict(generated, &config))
			decoder := json.NewDecoder(strings.NewReader(string(must(json.Marshal(config.Spec.Kubelet.Config))(t))))
			decoder.DisallowUnknownFields()
			check(t, decoder.Decode(&kubelet))
			if cluster := config.Spec.Cluster; r.Target != userdata.EKSFragment {
				equal(t, "cluster", []string{
					r.Cluster.Name, r.Cluster.Endpoint, r.Cluster.CertificateAuthority, r.Cluster.ServiceCIDR, r.wantDNS(),
				},
					append([]string{cluster.Name, cluster.APIServerEndpoint,
						base64.StdEncoding.EncodeToString(cluster.CertificateAuthority), cluster.CIDR}, kubelet.ClusterDNS...))
			}
			for _, want := range r.wantTaints() {
				if !slices.ContainsFunc(kubelet.RegisterWithTaints, func(taint corev1.Taint) bool { return taint.ToString() == want }) {
					t.Errorf("no taint %s in %v", want, kubelet.RegisterWithTaints)
				}
			}
			providerID, _ := r.Kubelet["providerID"].(string)
			equal(t, "providerID", providerID, kubelet.ProviderID)
			equal(t, "labels", r.wantLabels(), pairs(kubeletFlags(strings.Join(config.Spec.Kubelet.Flags, " "))["node-labels"]))
		})
	}
}

func TestTomllibReadsTheSettings(t *testing.T) {
	type document struct {
		Settings struct {
			Kubernetes struct {
				Name       string              `json:"cluster-name"`
				ProviderID string              `json:"provider-id"`
				Labels     map[string]string   `json:"node-labels"`
				Taints     map[string][]string `json:"node-taints"`
			}
		}
	}
	all := corpus(t, "Bottlerocket")
	var texts []string
	for _, r := range all {
		texts = append(texts, r.Text)
	}
	for i, read := range tomllib[document](t, texts...) {
		t.Run(all[i].name, func(t *testing.T) {
			r, got := all[i], read.Settings.Kubernetes
			providerID, _ := r.Kubelet["providerID"].(string)
			equal(t, "provider-id", providerID, got.ProviderID)
			if r.Target != userdata.EKSFragment {
				equal(t, "cluster-name", r.Cluster.Name, got.Name)
			}
			delete(got.Labels, "own") // from the user's TOML
			equal(t, "labels", r.wantLabels(), got.Labels)
			for _, taint := range slices.Concat(r.Taints, r.StartupTaints) {
				if !slices.Contains(got.Taints[taint.Key], fmt.Sprint(taint.Value, ":", taint.Effect)) {
					t.Errorf("no taint %s in %v", taint, got.Taints)
				}
			}
		})
	}
}

func tomllib[Document any](t *testing.T, texts ...string) []Document {
	return ask[Document](t, texts, "cloud-init-python", "-c",
		"import json, sys, tomllib; json.dump([tomllib.loads(text) for text in json.load(sys.stdin)], sys.stdout)")
}
