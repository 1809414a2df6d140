package tree

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// fail reports the first error that stops the reading, and returns an empty value to go on with.
func (y *yamlReader) fail(line, column int, code finding.Code, message, hint string) *Node {
	if !y.failed {
		y.report.Errorf(y.at.At(line, column), code, "%s", message).Hint("%s", hint)
	}
	y.failed = true
	return &Node{}
}

func (y *yamlReader) tooDeep(line, column int) *Node {
	if !y.failed {
		reportTooDeep(y.report, y.at.At(line, column))
	}
	y.failed = true
	return &Node{}
}

func (y *yamlReader) duplicateKey(key, earlier *Node) {
	severity := finding.Error
	if y.dialect.LastKeyWins {
		severity = finding.Warning
	}

	y.report.Add(severity, key.In(y.at), finding.Syntax, "duplicate key %q: its earlier value is lost", key.Text).
		See(earlier.In(y.at), "the earlier value").
		Hint("merge the two")
}

// refuseKey reports a list or a map as a key, which is what {{ .Values.name }} is to YAML.
func (y *yamlReader) refuseKey(key *Node) {
	if !y.blameTemplate(int(key.Line)) {
		y.fail(int(key.Line), int(key.Column), finding.Syntax, "a key must be a single value", "quote it")
	}
}

func (y *yamlReader) syntaxError(err error) {
	line, message := y.splitError(err)
	if strings.Contains(message, "exceeded max depth") {
		y.tooDeep(line, 0)
		return
	}

	line = y.failingLine(line, message)
	for _, near := range []int{line, line + 1, line - 1} {
		if y.blameTemplate(near) {
			return
		}
	}

	y.fail(line, 0, finding.Syntax, "invalid YAML: "+message,
		"check the indentation (spaces, not tabs) and the quotes here and just above; quote a value that holds \": \"")
}

// splitError takes the line out of an error's text, as yaml.v3 has no field for it.
func (y *yamlReader) splitError(err error) (line int, message string) {
	message = strings.TrimPrefix(err.Error(), "yaml: ")
	match := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(message)
	if match == nil {
		return 1, message
	}

	line, _ = strconv.Atoi(match[1])
	line, _ = y.lines.inFile(line, 0)
	return line, match[2]
}

// failingLine finds the first line that makes the text unreadable. For most
// errors yaml.v3 names the line on which the enclosing block began.
func (y *yamlReader) failingLine(named int, message string) int {
	const largestToSearch = 256 << 10
	if len(y.source) > largestToSearch || strings.Contains(message, "end of stream") {
		return named
	}

	lines := strings.SplitAfter(y.source, "\n")
	low, high := min(named, len(lines)), len(lines)
	for low < high {
		middle := (low + high) / 2
		err := firstError(strings.Join(lines[:middle], ""))
		if err != nil && strings.HasSuffix(err.Error(), message) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

// blameTemplate reports a line that has a template's syntax where it breaks YAML, and says whether it has.
func (y *yamlReader) blameTemplate(line int) bool {
	content := strings.TrimSpace(text.Line(y.source, line))
	content = strings.ReplaceAll(content, "{{resolve:", "") // CloudFormation's, which no tool expands beforehand

	hasAction := strings.Contains(content, "{{") || strings.Contains(content, "%{")
	// ${VAR} is good YAML as a value, and so explains an error only elsewhere.
	hasMisplacedVariable := strings.HasPrefix(content, "${") || strings.Contains(content, "[${")
	if !hasAction && !hasMisplacedVariable {
		return false
	}

	tool := finding.TemplateTool(content)
	y.fail(line, 0, finding.TemplateUnexpanded, "this is a "+tool+" template that was never expanded", finding.RemedyFor(tool))
	return true
}
