package awsapi

import "encoding/json"

// CLIInput turns one of the SDK's inputs into the JSON value that the AWS CLI
// takes with --cli-input-json: the same names, and nothing that is unset.
func CLIInput[Input any](input Input) any {
	// The SDK's inputs are plain data, which always encodes and decodes.
	encoded, _ := json.Marshal(input)
	var value any
	_ = json.Unmarshal(encoded, &value)
	return prune(value)
}

func prune(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			// An empty string is an unset enumeration, except as a tag's value.
			value[key] = prune(member)
			if value[key] == nil || (member == "" && key != "Value") {
				delete(value, key)
			}
		}
		if len(value) == 0 {
			return nil
		}
	case []any:
		for i, member := range value {
			value[i] = prune(member)
		}
		if len(value) == 0 {
			return nil
		}
	}
	return value
}
