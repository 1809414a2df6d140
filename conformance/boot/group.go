//go:build linux

package boot

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/userdata"
)

// UserData is what udgen renders for a group. If udgen refuses the group, it is the
// group written out unchecked, so that the node can say whether the refusal was right.
func UserData(config userdata.Config) (data []byte, findings userdata.Findings) {
	result, err := userdata.Render(config)
	if err != nil {
		return Unchecked(config), result.Findings
	}
	return []byte(result.Data), result.Findings
}

type nodeConfig struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Spec       struct {
		Cluster  map[string]string `json:"cluster"`
		Instance struct {
			LocalStorage struct {
				Strategy string `json:"strategy,omitempty"`
			} `json:"localStorage"`
		} `json:"instance"`
		Kubelet struct {
			Config userdata.Kubelet `json:"config,omitempty"`
			Flags  []string         `json:"flags,omitempty"`
		} `json:"kubelet"`
	} `json:"spec"`
}

// Unchecked writes a group as a tool with no checks would: each document as a part,
// and then the settings as a NodeConfig. It shares no code with udgen's encoder.
func Unchecked(config userdata.Config) []byte {
	generated := nodeConfig{APIVersion: "node.eks.aws/v1alpha1", Kind: "NodeConfig"}
	spec, cluster := &generated.Spec, config.Cluster
	spec.Cluster = map[string]string{
		"name": cluster.Name, "apiServerEndpoint": cluster.Endpoint, "certificateAuthority": cluster.CertificateAuthority,
		"cidr": cluster.ServiceCIDR,
	}
	spec.Instance.LocalStorage.Strategy = string(config.InstanceStore)
	spec.Kubelet.Config = lo.Assign(config.Kubelet)
	if taints := slices.Concat(config.Taints, config.StartupTaints); len(taints) > 0 {
		spec.Kubelet.Config["registerWithTaints"] = taints
	}
	for key, value := range config.Labels {
		spec.Kubelet.Flags = append(spec.Kubelet.Flags, "--node-labels="+key+"="+value)
	}
	spec.Kubelet.Flags = append(spec.Kubelet.Flags, config.KubeletFlags...)
	encoded, _ := json.Marshal(generated) // the settings were read from text

	archive := "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=unchecked\n"
	for _, document := range append(slices.Clone(config.UserData), userdata.Document{Content: string(encoded)}) {
		headers := "Content-Type: text/plain\n\n" // cloud-init goes by the first line
		if strings.HasPrefix(document.Content, "MIME-Version:") {
			headers = ""
		} else if !strings.HasPrefix(document.Content, "#") && strings.Contains(document.Content, "node.eks.aws") {
			headers = "Content-Type: application/node.eks.aws\n\n"
		}
		archive += "\n--unchecked\n" + headers + document.Content
	}
	return []byte(archive + "\n--unchecked--\n")
}
