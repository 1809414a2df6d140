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

// prune takes out of a JSON value all that is unset or empty. It returns nil if nothing is left.
func prune(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = prune(member)

			// An empty string is an unset enumeration, except as a tag's value.
			isUnset := member == "" && key != "Value"
			if value[key] == nil || isUnset {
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
