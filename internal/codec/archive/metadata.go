package archive

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/shell"
)

const (
	metadataScript = "/var/lib/udgen/metadata-labels"
	labelsAdder    = "/var/lib/udgen/add-labels"
	// MetadataArguments is a shell word that gives kubelet's flags for the metadata labels, with a space after each.
	MetadataArguments = `"$(` + metadataScript + `)"`
)

// askMetadata prints a value only if it is a valid label, so that nothing else reaches a shell or kubelet.
const askMetadata = `#!/bin/bash
LC_ALL=C url=${AWS_EC2_METADATA_SERVICE_ENDPOINT:-http://` + family.MetadataAddress + `}
ask() { curl -sf -m 2 --retry 4 --retry-delay 1 --retry-connrefused --noproxy '*' "${@:2}" "${url%/}/latest/$1"; }
token=$(ask api/token -X PUT -H 'X-aws-ec2-metadata-token-ttl-seconds: 300')
label() {
  value=$(ask "meta-data/$2" -H "X-aws-ec2-metadata-token: $token")
  if [[ $value =~ ^[[:alnum:]]([-_.[:alnum:]]{0,61}[[:alnum:]])?$ ]]; then
    printf '%s ' "--node-labels=$1=$value"
  else
    echo "udgen: $2 gave no valid value for the label $1" | tee /dev/console >&2
  fi
}
`

// addLabels copies nodeadm's file as kubelet starts, which is after nodeadm has written it for the last
// time, with or without /etc/eks/nodeadm.d. Some releases put the value in quotes.
const addLabels = `#!/bin/bash
sed "s|^NODEADM_KUBELET_ARGS=\"\?|&$(timeout 60 ` + metadataScript + `)|" /etc/eks/kubelet/environment > /run/udgen.env
`

func (h hook) metadataLines() string {
	if len(h.MetadataLabels) == 0 {
		return ""
	}

	lines := lo.Map(h.MetadataLabels, func(label family.MetadataLabel, _ int) string {
		return "label " + label.Key + " " + label.Path + "\n"
	})
	install := shell.Install(metadataScript, askMetadata+strings.Join(lines, ""))
	if !h.editsKubelet {
		return install
	}

	const dropIn = "[Service]\nExecStartPre=-" + labelsAdder + "\nEnvironmentFile=-/run/udgen.env"
	return install + shell.Install(labelsAdder, addLabels) + writeIn(kubeletUnit+"/udgen-labels.conf", dropIn)
}
