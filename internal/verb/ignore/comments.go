package ignore

import (
	"regexp"
	"strings"
	"sync"
)

// comment is one udgen:ignore, with the lines that it holds for. Lines count from 1.
type comment struct {
	line, column int
	codes        []string
	first, last  int
	// isAtTop says that only comments come before it, so that it also holds for the findings about the whole file.
	isAtTop bool
}

// Marker is in each file that has a comment.
const Marker = "udgen:ignore"

var (
	// A comment starts as in YAML or HCL, or as in a Go template.
	commentPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|\s)((?:#|//|/\*|\{\{-? ?/\*)\s*` + Marker + `)\b[ \t]*([\w,-]*)`)
	})
	heredocStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<<-?([A-Za-z_][\w-]*)\s*$`) })
)

func commentsIn(content string) []comment {
	lines := strings.Split(content, "\n")

	var all []comment
	for i, line := range lines {
		match := commentPattern().FindStringSubmatchIndex(line)
		if match == nil {
			continue
		}

		start := match[2]
		codes := strings.FieldsFunc(line[match[4]:match[5]], func(c rune) bool { return c == ',' })
		c := comment{line: i + 1, column: start + 1, codes: codes, first: i + 1, last: i + 1}

		if isAlone := strings.TrimSpace(line[:start]) == ""; isAlone {
			next := nextCode(lines, i)
			c.first, c.last = next+1, endOfBlock(lines, next)+1
			c.isAtTop = nextCode(lines, 0) == next
		}
		all = append(all, c)
	}
	return all
}

// nextCode is the index of the first line from some index on that is neither empty nor a comment, or else len(lines).
func nextCode(lines []string, from int) int {
	for from < len(lines) && isBlank(lines[from]) {
		from++
	}
	return from
}

func isBlank(line string) bool {
	trimmed := strings.TrimSpace(line)
	isLineComment := strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, "//")
	isBlockComment := strings.HasPrefix(strings.TrimLeft(trimmed, "{- "), "/*")
	return trimmed == "" || trimmed == "---" || isLineComment || isBlockComment
}

// endOfBlock is the index of the last line of the key or the block that starts at an index. It goes by indentation, which also
// works for a template that does not parse.
func endOfBlock(lines []string, start int) int {
	end := start
	for end < len(lines) {
		end = endOfHeredoc(lines, end)

		next := nextCode(lines, end+1)
		if next == len(lines) || !continuesBlock(lines[start], lines[next]) {
			return endOfIndented(lines, start, end, next)
		}
		end = next
	}
	return end
}

// endOfIndented takes in the lines before next that look like comments, but are the end of a script in a block.
func endOfIndented(lines []string, start, end, next int) int {
	for i := end + 1; i < next; i++ {
		if indentOf(lines[i]) > indentOf(lines[start]) {
			end = i
		}
	}
	return end
}

func continuesBlock(first, line string) bool {
	if indentOf(line) != indentOf(first) {
		return indentOf(line) > indentOf(first)
	}

	head, trimmed := strings.TrimSpace(first), strings.TrimSpace(line)
	isItemOfKey := strings.HasPrefix(trimmed, "- ") && strings.HasSuffix(head, ":") && !strings.HasPrefix(head, "- ")
	return isItemOfKey || strings.ContainsAny(trimmed[:1], "}])")
}

// endOfHeredoc is the index of the line that ends a heredoc of HCL's, whose text may have any indentation. For any other line it is that.
func endOfHeredoc(lines []string, start int) int {
	match := heredocStart().FindStringSubmatch(lines[start])
	if match == nil {
		return start
	}

	for i := start + 1; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) == match[1] {
			return i
		}
	}
	return start
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
