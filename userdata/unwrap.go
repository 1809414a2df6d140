package userdata

import (
	"encoding/json"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/text"
)

// layers says what the node itself would have to undo.
type layers struct{ gzip, base64 bool }

// unwrap peels data down to its plain text, and notes the size that EC2 counts.
func (i *inspector) unwrap(data string, wrapped bool) (string, layers, bool) {
	var found layers
	i.node.Size = len(data)
	for depth := 0; ; depth++ {
		if len(data) > packing.MaxUserData {
			i.Errorf(i.source.At, diag.Limit, "this user data is over the limit of 1 MiB").
				Hint("EC2 takes %d bytes: is it the right file?", MaxSize)
			return "", found, false
		}
		fromAPI, isResponse := fromAPIResponse(text.Decode(data))
		decoded, isBase64 := family.FromBase64(text.Decode(data))
		switch {
		case packing.IsGzip(data):
			plain, ok := packing.Unpack(&i.Report, i.source.At, data)
			if !ok {
				return "", found, false
			}
			data, found.gzip, wrapped = plain, true, false
		case isResponse && wrapped:
			data, i.node.Size = fromAPI, len(fromAPI)
		case isBase64 && wrapped: // the API's own layer
			data, i.node.Size, wrapped = decoded, len(decoded), false
		case isBase64:
			data, found.base64 = decoded, true
		default:
			return data, found, true
		}
		if depth == packing.MaxLayers {
			i.Errorf(i.source.At, diag.Limit, "the encodings are nested deeper than the limit of %d", packing.MaxLayers).
				Hint("encode the user data once")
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
