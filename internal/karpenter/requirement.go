package karpenter

import (
	"slices"
	"strconv"
)

// Allows reports whether a label with this value meets a requirement.
func Allows(operator string, values []string, value string) bool {
	switch operator {
	case "In", "NotIn":
		return slices.Contains(values, value) == (operator == "In")
	case "Exists", "DoesNotExist":
		return operator == "Exists"
	}
	number, err := strconv.Atoi(value)
	if err != nil || len(values) != 1 {
		return false
	}
	bound, err := strconv.Atoi(values[0])
	holds := map[string]bool{"Gt": number > bound, "Gte": number >= bound, "Lt": number < bound, "Lte": number <= bound}
	return err == nil && holds[operator]
}
