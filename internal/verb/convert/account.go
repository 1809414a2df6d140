package convert

import (
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/userdata"
)

// unreadCodes are those of the errors after which part of the source is not in its Node.
var unreadCodes = []finding.Code{
	finding.BootstrapArg, finding.CloudConfigInvalid, finding.Encoding, finding.FormatWrong, finding.KubeletFlagInvalid,
	finding.KubeletInvalid, finding.MIMEInvalid, finding.NodeConfigInvalid, finding.PowerShellInvalid, finding.SettingHidden,
	finding.Syntax, finding.TaintInvalid,
}

// leavesPartUnread reports whether a finding is about something that the source's node would have ignored or lost.
func leavesPartUnread(f userdata.Finding) bool {
	if f.Code == finding.NodeConfigLost || f.Code == finding.PartIgnored {
		return true
	}
	return f.Severity == userdata.Error && slices.Contains(unreadCodes, f.Code)
}

// reportSourceFindings is for user data. A group has had its findings when it was rendered.
func (c *converter) reportSourceFindings() {
	if c.Group != nil {
		return
	}

	for _, f := range c.Node.Findings {
		if f.Severity == userdata.Note || f.Code == finding.BootstrapMissing {
			continue
		}

		c.reportedOfSource[kindOf(f)]++
		if leavesPartUnread(f) {
			c.notPortable(f.Line, "an error in the source", quote(f), f.Excerpt)
		} else {
			c.Warnf(c.at(f.Line), f.Code, "in the source: %s", f.Message).Hint("%s", f.Hint)
		}
	}
}

// reportResultFindings takes the findings that remain once all that can be dropped from the result is.
func (c *converter) reportResultFindings(all userdata.Findings) {
	for _, f := range all {
		line := c.sourceLineOf(f)
		setting := finding.PathString(f.Path)

		isForOldFamily := f.Code == finding.AL2Path || (f.Code == finding.KubeletDropIn && c.out.Config.Family != c.Node.Family)
		isSettledAtRender := f.Code == finding.ClusterPlaceholder || f.Code == finding.MaxPodsAuto
		switch {
		case isForOldFamily:
			c.notPortable(line, "a line that is still in "+setting, quote(f)+"; "+withVariablesAllowed(f.Hint), f.Excerpt)
		case isSettledAtRender || f.Severity == userdata.Note:
		case f.Severity == userdata.Error && f.Code != finding.ClusterIncomplete:
			c.notPortable(line, setting, quote(f), "")
		case !c.reportedOfSource.take(kindOf(f)):
			c.Warnf(c.at(line), f.Code, "in the result: %s", f.Message).Hint("%s", f.Hint)
		}
	}
}

// sourceLineOf finds in the source the line of a finding about a document of the result, or else the document's first.
// It is 0 for any other finding.
func (c *converter) sourceLineOf(f userdata.Finding) int {
	if len(f.Path) != 2 || !isDocumentList(f.Path[0]) {
		return 0
	}

	index, _ := strconv.Atoi(f.Path[1])
	first := c.origins[f.Path[0]][index].line
	if first == 0 || f.Excerpt == "" {
		return first
	}

	lines := strings.Split(c.Node.Text, "\n")
	for i := first - 1; i < len(lines); i++ {
		if strings.TrimSuffix(lines[i], "\r") == f.Excerpt {
			return i + 1
		}
	}
	return first
}

// accountForSettings says which settings the result has.
func (c *converter) accountForSettings() {
	names := strings.Join(settingsOf(c.out.Config), ", ")
	switch {
	case names == "":
	case c.Group == nil:
		c.Notef(c.at(0), finding.ConvertMoved, "moved: the bootstrap's settings, to %s", names)
	default:
		c.Notef(c.at(0), finding.ConvertKept, "kept: %s", names)
	}
}

func settingsOf(config userdata.Config) []string {
	var names []string
	add := func(name string, isSet bool) {
		if isSet {
			names = append(names, name)
		}
	}

	add("cluster", config.Cluster.Name != "")
	add("target", config.Target != "")
	add("labels", len(config.Labels) > 0)
	add("taints", len(config.Taints) > 0)
	add("kubelet", len(config.Kubelet) > 0)
	add("kubeletFlags", len(config.KubeletFlags) > 0)
	add("bootstrapArgs", len(config.BootstrapArgs) > 0)
	add("instanceStore", config.InstanceStore != "")
	add("proxy", config.Proxy.HTTPS != "")
	add("trustedCAs", len(config.TrustedCAs) > 0)
	add("registryMirrors", len(config.RegistryMirrors) > 0)
	add("metadataLabels", len(config.MetadataLabels) > 0)
	return names
}

// accountForDocuments says where each document has gone.
func (c *converter) accountForDocuments() {
	for _, list := range []string{listBefore, listAfter} {
		for i, from := range c.origins[list] {
			if from.isMoved && list == listAfter {
				c.Notef(c.at(from.line), finding.ConvertMoved, "moved: %s, to %s", from.what, finding.Item(list, i))
			} else {
				c.Notef(c.at(from.line), finding.ConvertKept, "kept: %s, as %s", from.what, finding.Item(list, i))
			}
		}
	}
}
