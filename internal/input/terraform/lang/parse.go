package lang

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/text"
)

// The limits for one file. HCL's parser takes about 500 bytes of memory for each token.
const (
	MaxFile    = 2 << 20
	MostTokens = 400_000
)

// SyntaxError is the first thing that keeps a file from being parsed.
type SyntaxError struct {
	At      finding.Place
	Code    finding.Code
	Message string
}

// Parse reads a file in HCL's own syntax, or in JSON if its name says so. labels has the number of labels of each type of block
// at the top level, which JSON does not show. With none, all of a JSON file is attributes.
func Parse(file *text.Traced, labels map[string]int) (*hclsyntax.Body, *SyntaxError) {
	content, whole := file.String(), finding.Place{Source: &finding.Source{Name: file.Name, Traced: file}}
	if len(content) > MaxFile {
		return nil, &SyntaxError{At: whole, Code: finding.Limit, Message: "it is over the limit of 2 MiB for one file"}
	}
	if !utf8.ValidString(content) || strings.Contains(content, "\x00") {
		return nil, &SyntaxError{At: whole, Code: finding.Encoding, Message: "it is encrypted, or is not UTF-8 text"}
	}
	if mostTokens(content) > MostTokens {
		return nil, &SyntaxError{At: whole, Code: finding.Limit, Message: "it is over the limit of 400,000 words and signs for one file"}
	}

	isJSON := strings.HasSuffix(file.Name, ".json")
	if offset := tooDeepInFile(content, isJSON); offset >= 0 {
		at := placeIn(file, hcl.Pos{Byte: offset})
		return nil, &SyntaxError{At: at, Code: finding.Limit, Message: "it is nested deeper than the limit of 500"}
	}
	if isJSON {
		return parseJSON(file, labels)
	}

	parsed, diagnostics := hclsyntax.ParseConfig([]byte(text.EndLine(content)), file.Name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, syntaxError(file, diagnostics)
	}

	body, _ := parsed.Body.(*hclsyntax.Body)
	return body, nil
}

func syntaxError(file *text.Traced, diagnostics hcl.Diagnostics) *SyntaxError {
	first := diagnostics[0]
	at := cmp.Or(first.Subject, &hcl.Range{Start: hcl.InitialPos}).Start
	return &SyntaxError{At: placeIn(file, at), Code: finding.Syntax, Message: strings.ToLower(first.Summary[:1]) + first.Summary[1:]}
}

// ParseExpression reads a value as -var gives it.
func ParseExpression(file *text.Traced) (expression hclsyntax.Expression, ok bool) {
	if !isWithinLimits(file.String(), hclsyntax.LexExpression) {
		return nil, false
	}

	expression, diagnostics := hclsyntax.ParseExpression([]byte(file.String()), file.Name, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, false
	}
	return expression, true
}
