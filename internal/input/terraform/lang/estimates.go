package lang

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// stepsOfCall is an estimate, for the functions whose work or result can be far larger than their arguments.
func stepsOfCall(name string, args []cty.Value) int {
	argument := func(i int) (s string) {
		if i < len(args) {
			s, _ = stringOf(args[i])
		}
		return s
	}
	all := func() size { return sizeUpTo(cty.TupleVal(args), MostSteps) }

	switch name {
	case "format":
		return stepsOfFormat(argument(0), all().bytes) + stepsToRetrace(args...)*(strings.Count(argument(0), "%")+1)
	case "formatlist":
		return stepsOfFormat(argument(0), all().bytes/mostElements(args)) * mostElements(args)
	case "indent":
		return (strings.Count(argument(1), "\n") + 1) * min(intOf(args, 0), MostSteps*bytesPerStep) * copiesOfEdit / bytesPerStep
	case "join":
		return len(argument(0)) * mostElements(args) / bytesPerStep
	case "replace":
		return stepsOfReplace(argument(0), argument(1), argument(2))
	case "regex":
		return stepsOfSearch(argument(0), argument(1))
	case "regexall":
		return stepsOfSearch(argument(0), argument(1)) + len(argument(1))*(strings.Count(argument(0), "(")+1)
	case "split":
		return strings.Count(argument(1), argument(0)) * 2 * stepsPerString
	case "length", "substr", "strrev", "title": // which look for whole characters
		return len(argument(0)) / 4
	case "base64gzip":
		const stepsToStart, bytesPerGzipStep = 2000, 8
		return stepsToStart + len(argument(0))/bytesPerGzipStep
	case "base64encode":
		return max(len(argument(0))-ordinaryText, 0) * copiesOfEdit / bytesPerStep
	case "yamlencode", "jsonencode":
		s := all()
		return s.values*2*stepsPerToken + s.bytes/2
	case "yamldecode", "jsondecode", "csvdecode", decodeManifest, decodeManifests:
		return stepsPerToken*mostTokens(argument(0)) + len(argument(0))/4
	case "distinct":
		return mostElements(args) * all().values
	case "setproduct":
		return stepsOfProduct(args)
	case "toset", "setunion", "setintersection", "setsubtract":
		s := all()
		return s.stepsToUnify() + stepsPerMember*s.values + s.bytes/2
	case "tolist", "tomap", "sort", "transpose", "coalesce":
		s := all()
		return s.stepsToUnify()
	default:
		return 0
	}
}

// copiesOfEdit counts how often the result of an edit is in memory: as it grows, when it is done, and with its origins.
const copiesOfEdit = 4

// stepsToRetrace is for the origins of each line of some strings.
func stepsToRetrace(args ...cty.Value) (steps int) {
	const piecesPerLine = 4
	for _, arg := range args {
		s, _ := stringOf(arg)
		steps += piecesPerLine * stepsPerPiece * strings.Count(s, "\n")
	}
	return steps
}

var widthOfVerb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[-+# 0]*(\d*)\.?(\d*)`) })

// stepsOfFormat takes each verb to print all the arguments.
func stepsOfFormat(format string, bytesOfArguments int) int {
	const stepsPerVerb = 10

	verbs := strings.Count(format, "%")
	steps := verbs * (stepsPerVerb + bytesOfArguments/bytesPerStep)
	if steps > MostSteps {
		return MostSteps + 1
	}

	for _, verb := range widthOfVerb().FindAllStringSubmatch(format, -1) {
		for _, digits := range verb[1:] {
			width, _ := strconv.ParseInt(digits, 10, 32) // which is the largest number if there are too many
			steps += int(width) * copiesOfEdit / bytesPerStep
		}
	}
	return min(steps, MostSteps+1)
}

func stepsOfReplace(subject, pattern, replacement string) int {
	if !isRegexp(pattern) {
		return strings.Count(subject, pattern) * len(replacement) * copiesOfEdit / bytesPerStep
	}
	return stepsOfSearch(pattern[1:len(pattern)-1], subject) + len(subject)*len(replacement)/bytesPerStep
}

// stepsOfSearch goes by the size of the compiled pattern, which x{1000} makes far larger than its text.
func stepsOfSearch(pattern, subject string) int {
	const stepsPerInstruction, bytesPerInstructionStep = 4, 16
	if len(pattern) > MostSteps/stepsPerToken {
		return MostSteps + 1
	}

	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return len(pattern)
	}
	return instructionsOf(parsed) * (stepsPerInstruction + len(subject)/bytesPerInstructionStep)
}

func instructionsOf(pattern *syntax.Regexp) int {
	instructions := 1 + len(pattern.Rune)/2
	for _, part := range pattern.Sub {
		instructions += instructionsOf(part)
	}
	return instructions * max(pattern.Min, pattern.Max, 1)
}

func stepsOfProduct(args []cty.Value) int {
	steps := stepsPerValue * (len(args) + 1)
	if slices.ContainsFunc(args, func(arg cty.Value) bool { return arg.Type().IsSetType() }) {
		steps *= stepsPerMember
	}

	for i := range args {
		steps = min(steps*mostElements(args[i:i+1]), MostSteps+1)
	}
	return steps
}

func mostElements(args []cty.Value) int {
	most := 1
	for _, arg := range args {
		if IsCollection(arg) {
			most = max(most, bare(arg).LengthInt())
		}
	}
	return most
}

func intOf(args []cty.Value, i int) int {
	if i >= len(args) {
		return 0
	}

	n, _ := Int(args[i])
	return n
}
