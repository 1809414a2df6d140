package lang

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// HCL's parsers have no limits of their own, and a stack that overflows ends the process. So a text is measured first.

type lexer = func(source []byte, name string, start hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics)

func isWithinLimits(content string, lex lexer) bool {
	return mostTokens(content) <= MostTokens && tooDeepAt(content, lex) < 0
}

// mostTokens counts the words, signs and lines.
func mostTokens(content string) (tokens int) {
	isInWord := false
	for _, c := range []byte(content) {
		isLetter := ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z') || ('0' <= c && c <= '9') || c == '_'
		if continuesWord := isLetter && isInWord; !continuesWord && c != ' ' {
			tokens++
		}
		isInWord = isLetter
	}
	return tokens
}

func tooDeepInFile(content string, isJSON bool) int {
	if isJSON {
		return tooDeepInJSON(content)
	}
	return tooDeepAt(content, hclsyntax.LexConfig)
}

// tooDeepAt is the offset at which a text is nested too deep, or -1.
func tooDeepAt(content string, lex lexer) int {
	isHarmless := countOfAny(content, "([{") <= MostDepth && countOfAny(content, "+-*/%<>=&|!?") <= mostOperators-MostDepth
	if isHarmless { // most files, which need not be read twice
		return -1
	}

	tokens, _ := lex([]byte(content), "", hcl.InitialPos) // the parser reports any error
	n := nesting{levels: []level{{}}}
	for _, token := range tokens {
		n.follow(token.Type)
		if token.Type == hclsyntax.TokenIdent {
			n.followWord(string(token.Bytes))
		}

		if len(n.levels)-1+n.directives > MostDepth || n.operators > mostOperators {
			return token.Range.Start.Byte
		}
	}
	return -1
}

func countOfAny(content, signs string) (count int) {
	for _, sign := range signs {
		count += strings.Count(content, string(sign))
	}
	return count
}

// mostOperators bounds a chain such as a + b + c, in which each operator is one more level of the tree.
const mostOperators = 10 * MostDepth

// nesting is what is open at some token.
type nesting struct {
	levels []level
	// directives are a template's %{ if } and %{ for }, and operators those of all levels.
	directives, operators int
}

// level is the inside of a pair of brackets.
type level struct {
	closer    hclsyntax.TokenType
	operators int
	// awaitsKeyword is true after %{, until the first word.
	awaitsKeyword bool
}

var closers = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
	hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
	hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
	hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

func (n *nesting) innermost() *level { return &n.levels[len(n.levels)-1] }

func (n *nesting) follow(token hclsyntax.TokenType) {
	switch token {
	case hclsyntax.TokenComma, hclsyntax.TokenEqual:
		n.endChain()
	case n.innermost().closer:
		n.endChain()
		n.levels = n.levels[:max(len(n.levels)-1, 1)]
	case hclsyntax.TokenOBrack, hclsyntax.TokenPlus, hclsyntax.TokenMinus, hclsyntax.TokenStar, hclsyntax.TokenSlash,
		hclsyntax.TokenPercent, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenBang, hclsyntax.TokenQuestion,
		hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
		hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
		n.innermost().operators++
		n.operators++
	}

	if closer, opens := closers[token]; opens {
		n.levels = append(n.levels, level{closer: closer, awaitsKeyword: token == hclsyntax.TokenTemplateControl})
	}
}

func (n *nesting) endChain() {
	n.operators -= n.innermost().operators
	n.innermost().operators = 0
}

func (n *nesting) followWord(word string) {
	if !n.innermost().awaitsKeyword {
		return
	}
	n.innermost().awaitsKeyword = false

	switch word {
	case "if", "for":
		n.directives++
	case "endif", "endfor":
		n.directives = max(n.directives-1, 0)
	}
}

func tooDeepInJSON(content string) int {
	depth, isInString := 0, false
	for offset := 0; offset < len(content); offset++ {
		switch c := content[offset]; {
		case c == '\n': // where HCL ends a string that is not closed
			isInString = false
		case c == '"':
			isInString = !isInString
		case isInString && c == '\\':
			offset++
		case isInString:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth = max(depth-1, 0)
		}

		if depth > MostDepth {
			return offset
		}
	}
	return -1
}
