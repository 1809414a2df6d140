package al2023

import (
	"strings"

	"github.com/udgen/udgen/internal/codec/archive"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/unknown"
)

// mayRunInit reports whether a script seems to join the node with nodeadm init. One for hybrid nodes has another nodeadm, and
// one that also names bootstrap.sh serves two families.
func mayRunInit(userData string) bool {
	return strings.Contains(userData, "nodeadm init") && hasConfigForEC2(userData) && !strings.Contains(userData, archive.BootstrapScript)
}

func hasConfigForEC2(content string) bool {
	hasEndpoint := strings.Contains(content, nodeconfig.APIVersion) && strings.Contains(content, "apiServerEndpoint")
	return hasEndpoint && !strings.Contains(content, "hybrid:")
}

// readOwnConfig is the NodeConfig with which a script runs nodeadm init, or nil if there is not exactly one that can be read.
// It is nil too if the parts have NodeConfigs, with which nodeadm also runs.
func (i inspector) readOwnConfig(ofParts []*nodeconfig.Config) *nodeconfig.Config {
	if len(i.Boot.Inits) != 1 || len(ofParts) > 0 {
		return nil
	}

	source := i.Boot.Inits[0].Source
	content, at := source.Text()
	if !source.IsText() || unknown.AtBoot(content) || !hasConfigForEC2(content) {
		return nil
	}

	config := nodeconfig.Read(i.report, at, content, i.release)
	if config != nil {
		i.OwnInit = finding.Place{}
	}
	return config
}
