package userdata

import (
	"encoding/json"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/text"
)

// wrapping says what may be around some user data.
type wrapping uint8

const (
	// asOnTheNode is the bytes that the node gets.
	asOnTheNode wrapping = iota
	// asFromTheAPI may also be in the base64 and the JSON of EC2's API.
	asFromTheAPI
)

// unwrapped is user data with its encodings taken off.
type unwrapped struct {
	content string
	// size is what EC2 counts.
	size int
	// wasGzip and wasBase64 are about the layers that the node itself would have to undo.
	wasGzip, wasBase64 bool
}

// unwrap peels data down to its plain text. It returns false if it has reported that it cannot.
func unwrap(r *finding.Report, at finding.Place, data string, form wrapping) (unwrapped, bool) {
	u := unwrapped{content: data, size: leastSize(data)}
	for range packing.MaxLayers + 1 {
		if len(u.content) > packing.MaxUserData {
			r.Errorf(at, finding.Limit, "this user data is over the limit of 1 MiB").
				Hint("EC2 takes %d bytes: is it the right file?", MaxSize)
			return u, false
		}

		if packing.IsGzip(u.content) {
			plain, isValid := packing.Unpack(r, at, u.content)
			if !isValid {
				return u, false
			}

			u.content = plain
			u.size = leastGzipSize(plain, u.size)
			u.wasGzip = true
			form = asOnTheNode
			continue
		}

		content := text.Decode(u.content)
		if inner, isResponse := fromAPIResponse(content); isResponse && form == asFromTheAPI {
			u.content = inner
			u.size = leastSize(inner)
			continue
		}

		decoded, isBase64 := family.FromBase64(content)
		if !isBase64 {
			return u, true
		}

		u.content = decoded
		if form == asFromTheAPI { // the API's own layer
			u.size = leastSize(decoded)
			form = asOnTheNode
		} else {
			u.wasBase64 = true
		}
	}

	r.Errorf(at, finding.Limit, "the encodings are nested deeper than the limit of %d", packing.MaxLayers).Hint("encode the user data once")
	return u, false
}

// apiResponse has the fields of all that the AWS CLI, or udgen, prints with user data in it.
type apiResponse struct {
	templateVersion
	LaunchTemplateVersion  templateVersion
	LaunchTemplateVersions []templateVersion

	InstanceID string
	// UserData is a string, or an attribute of an instance: {"Value": "..."}.
	UserData json.RawMessage
	// Base64 is in the output of udgen render.
	Base64 string
}

type templateVersion struct {
	VersionNumber      int
	LaunchTemplateData *struct{ UserData string }
}

// fromAPIResponse finds the base64 in such JSON, or in a JSON string.
func fromAPIResponse(content string) (userData string, isResponse bool) {
	content = strings.TrimSpace(content)
	if strings.HasPrefix(content, `"`) {
		err := json.Unmarshal([]byte(content), &userData)
		return userData, err == nil
	}

	var response apiResponse
	if !strings.HasPrefix(content, "{") || json.Unmarshal([]byte(content), &response) != nil {
		return "", false
	}
	return response.userData()
}

func (r apiResponse) userData() (userData string, isResponse bool) {
	if latest := r.latestVersion(); latest.LaunchTemplateData != nil {
		return latest.LaunchTemplateData.UserData, true
	}

	var attribute struct{ Value string }
	if json.Unmarshal(r.UserData, &attribute) == nil {
		return attribute.Value, true
	}
	if json.Unmarshal(r.UserData, &userData) == nil {
		return userData, true
	}

	// An instance with no user data has only its ID.
	return r.Base64, r.Base64 != "" || r.InstanceID != ""
}

func (r apiResponse) latestVersion() templateVersion {
	var latest templateVersion
	for _, version := range append(r.LaunchTemplateVersions, r.templateVersion, r.LaunchTemplateVersion) {
		if version.LaunchTemplateData != nil && version.VersionNumber >= latest.VersionNumber {
			latest = version
		}
	}
	return latest
}
