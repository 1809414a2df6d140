package windows

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/powershell"
)

// askMetadata gives a value only if it is a valid label, so that nothing else reaches kubelet.
const askMetadata = `function Get-UdgenLabel($Key, $Path) {
  $url = "$env:AWS_EC2_METADATA_SERVICE_ENDPOINT".TrimEnd('/')
  if (-not $url) { $url = 'http://` + family.MetadataAddress + `' }
  foreach ($attempt in 1..5) {
    try {
      $web = [Net.WebClient]::new(); $web.Proxy = $null
      $web.Headers['X-aws-ec2-metadata-token-ttl-seconds'] = '300'
      $token = $web.UploadString("$url/latest/api/token", 'PUT', '')
      $web.Headers.Clear(); $web.Headers['X-aws-ec2-metadata-token'] = $token
      $value = $web.DownloadString("$url/latest/meta-data/$Path")
      if ($value -cmatch '^[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?\z') { return "--node-labels=$Key=$value " }
      break
    } catch { Start-Sleep 1 }
  }
  Write-Warning "udgen: $Path gave no valid value for the label $Key"
}
$UdgenLabels = ''
`

const (
	labelLine = "$UdgenLabels += Get-UdgenLabel "
	// withLabels opens the last argument of the bootstrap.
	withLabels = " " + kubeletOption + " ($UdgenLabels + "
)

func metadataLines(labels []family.MetadataLabel) string {
	if len(labels) == 0 {
		return ""
	}

	lines := lo.Map(labels, func(label family.MetadataLabel, _ int) string {
		return labelLine + powershell.Quote(label.Key) + " " + powershell.Quote(label.Path) + "\n"
	})
	return askMetadata + strings.Join(lines, "")
}

// takeMetadata is the reverse of metadataLines and withLabels.
func (i inspector) takeMetadata(code string) string {
	before, afterFunction, _ := strings.Cut(code, askMetadata)
	labels := leadingLabels(afterFunction)
	if labels == nil {
		return code
	}

	// Only what udgen would write again is taken out.
	rest, isOurs := strings.CutPrefix(code[len(before):], metadataLines(labels)+callPrefix)
	arguments, after, _ := strings.Cut(rest, "\n")
	if !isOurs || !strings.Contains(arguments, withLabels) {
		return code
	}
	i.Setup.MetadataLabels = labels

	arguments = strings.Replace(arguments, withLabels, " "+kubeletOption+" ", 1)
	code = before + callPrefix + strings.TrimSuffix(arguments, ")")
	if after != "" {
		code += "\n" + after
	}
	return code
}

// leadingLabels reads the lines at the start of some code that each ask for a label.
func leadingLabels(code string) []family.MetadataLabel {
	var labels []family.MetadataLabel
	for line := range strings.Lines(code) {
		pieces := strings.Split(line, "'")
		if pieces[0] != labelLine || len(pieces) < 4 {
			break
		}
		labels = append(labels, family.MetadataLabel{Key: pieces[1], Path: pieces[3]})
	}
	return labels
}
