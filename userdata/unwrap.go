package userdata

import (
	"encoding/json"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
)

// layers says what the node itself would have to undo.
type layers struct{ gzip, base64 bool }

// unwrap peels data down to its plain text, and notes the size that EC2 counts.
func (i *inspector) unwrap(data string, wrapped bool) (string, layers, bool) {
	var found layers
	i.node.Size = len(data)
	for depth := 0; ; depth++ {
		if len(data) > text.MaxUserData {
			i.Errorf(i.at, diag.Limit, "this user data is over the limit of 1 MiB").Hint("EC2 takes %d bytes: is it the right file?", MaxSize)
			return "", found, false
		}
		var inner string
		var ok bool
		if text.IsGzip(data) {
			if inner, ok = text.Unpack(&i.Report, i.at, data); !ok {
				return "", found, false
			}
			found.gzip, wrapped = true, false
		} else if inner, ok = fromAPIResponse(text.Decode(data)); ok && wrapped {
			i.node.Size = len(inner)
		} else if inner, ok = fromBase64(text.Decode(data)); !ok {
			return data, found, true
		} else if found.base64 = !wrapped; wrapped {
			i.node.Size, wrapped = len(inner), false
		}
		if data = inner; depth == text.MaxLayers {
			i.Errorf(i.at, diag.Limit, "the encodings are nested deeper than the limit of %d", text.MaxLayers).Hint("encode the user data once")
			return "", found, false
		}
	}
}

// fromAPIResponse finds the base64 in what the AWS CLI, or udgen, prints as JSON.
func fromAPIResponse(content string) (string, bool) {
	content = strings.TrimSpace(content)
	var quoted string
	if strings.HasPrefix(content, `"`) && json.Unmarshal([]byte(content), &quoted) == nil {
		return quoted, true
	}
	type version struct {
		VersionNumber      int
		LaunchTemplateData *struct{ UserData string }
	}
	var response struct {
		version
		LaunchTemplateVersion  version
		LaunchTemplateVersions []version
		InstanceID, Base64     string
		UserData               json.RawMessage
	}
	if !strings.HasPrefix(content, "{") || json.Unmarshal([]byte(content), &response) != nil {
		return "", false
	}
	var latest version
	for _, one := range append(response.LaunchTemplateVersions, response.version, response.LaunchTemplateVersion) {
		if one.LaunchTemplateData != nil && one.VersionNumber >= latest.VersionNumber {
			latest = one
		}
	}
	var attribute struct{ Value string }
	switch {
	case latest.LaunchTemplateData != nil:
		return latest.LaunchTemplateData.UserData, true
	case json.Unmarshal(response.UserData, &attribute) == nil, json.Unmarshal(response.UserData, &attribute.Value) == nil:
		return attribute.Value, true
	}
	return response.Base64, response.Base64+response.InstanceID != ""
}
