package lang

import (
	"compress/gzip"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/udgen/udgen/internal/text"
)

// textFunctions carry holes and origins through.
func (e *Evaluator) textFunctions() map[string]function.Function {
	return map[string]function.Function{
		"join":         ofAtLeast(2, e.join),
		"split":        ofStrings(2, e.split),
		"format":       ofAtLeast(1, e.format),
		"base64encode": ofStrings(1, func(s []string) (cty.Value, error) { return e.Base64(e.tracedOrCaller(s[0]), false), nil }),
		"base64gzip":   ofStrings(1, e.base64Gzip),
		"base64decode": ofStrings(1, e.fromBase64),
		"yamlencode":   ofValues(1, func(args []cty.Value) (cty.Value, error) { return e.encode(args[0], yamlCodec, e.caller) }),
		"jsonencode":   ofValues(1, func(args []cty.Value) (cty.Value, error) { return e.encode(args[0], jsonCodec, e.caller) }),
		"yamldecode":   ofStrings(1, func(s []string) (cty.Value, error) { return e.decode(e.tracedOrCaller(s[0]), yamlCodec) }),
		"jsondecode":   ofStrings(1, func(s []string) (cty.Value, error) { return e.decode(e.tracedOrCaller(s[0]), jsonCodec) }),

		decodeManifest:  ofStrings(1, func(s []string) (cty.Value, error) { return e.decode(e.tracedOrCaller(s[0]), yamlCodec) }),
		decodeManifests: ofStrings(1, e.decodeAll),
	}
}

// hashFunctions are often in names and tags. Each has a twin for a file.
func (e *Evaluator) hashFunctions() map[string]function.Function {
	all := map[string]function.Function{}
	for name, newHash := range map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New} {
		digest := func(s string) cty.Value {
			h := newHash()
			_, _ = io.WriteString(h, s) // a hash takes anything
			return cty.StringVal(hex.EncodeToString(h.Sum(nil)))
		}

		all[name] = ofStrings(1, func(s []string) (cty.Value, error) { return digest(s[0]), nil })
		all["file"+name] = e.ofFile(func(file *text.Traced) (cty.Value, error) { return digest(file.String()), nil })
	}
	return all
}

// tracedOrCaller blames a string of no known origin on the call that is running.
func (e *Evaluator) tracedOrCaller(s string) *text.Traced {
	if traced := e.Traced(cty.StringVal(s)); traced != nil {
		return traced
	}
	return text.Assemble(e.pieceAt(e.caller, s))
}

// holeIfUnknown is for a value that becomes part of a text.
func (e *Evaluator) holeIfUnknown(v cty.Value) cty.Value {
	if v = e.withoutHiddenHoles(v); !v.IsKnown() {
		return cty.StringVal(HoleFor(v, "a value"))
	}
	return bare(v)
}

func (e *Evaluator) join(args []cty.Value) (cty.Value, error) {
	if !isScalarOrUnknown(args[0]) {
		return cty.NilVal, errRefused
	}

	separator, isKnown := Text(args[0])
	if !isKnown || slices.ContainsFunc(args, isUnknown) {
		return cty.DynamicVal, nil
	}

	var pieces []text.Piece
	for _, list := range args[1:] {
		if !isSequence(list) {
			return cty.NilVal, errRefused
		}

		for _, item := range Elements(list) {
			s, isScalar := Text(e.holeIfUnknown(item))
			if !isScalar {
				return cty.NilVal, errRefused
			}

			if len(pieces) > 0 {
				pieces = append(pieces, e.pieceAt(e.caller, separator))
			}
			pieces = append(pieces, e.tracedOrCaller(s).Whole())
		}
	}

	e.Spend(stepsPerPiece*len(pieces), e.caller)
	return e.String(text.Assemble(pieces...)), nil
}

// split takes a text with holes only apart at its lines or documents. Any other separator may well be in a hole.
func (e *Evaluator) split(args []string) (cty.Value, error) {
	separator, whole := args[0], e.tracedOrCaller(args[1])
	isStructural := strings.Contains(separator, "\n") || strings.Contains(separator, "---")
	if e.holesIn(cty.StringVal(args[1])) != "" && (!isStructural || !text.HasHole(args[1])) {
		return cty.DynamicVal, nil
	}

	var parts []cty.Value
	start := 0
	for part := range strings.SplitSeq(args[1], separator) {
		if !e.Spend(stepsPerPiece, e.caller) {
			return cty.DynamicVal, nil
		}

		parts = append(parts, e.String(text.Assemble(whole.Copy(start, start+len(part)))))
		start += len(part) + len(separator)
	}

	if len(parts) == 0 {
		return cty.ListValEmpty(cty.String), nil
	}
	return cty.ListVal(parts), nil
}

// format blames each line of its result on the longest of its strings.
func (e *Evaluator) format(args []cty.Value) (cty.Value, error) {
	if !args[0].IsKnown() {
		return cty.DynamicVal, nil
	}

	filled, longest := make([]cty.Value, len(args)), ""
	for i, arg := range args {
		filled[i] = e.holeIfUnknown(arg)
		if s, _ := stringOf(arg); len(s) > len(longest) {
			longest = s
		}
	}

	if layout, isScalar := Text(filled[0]); isScalar { // such as a number
		filled[0] = cty.StringVal(layout)
	}

	result, err := stdlib.FormatFunc.Call(filled)
	s, isString := stringOf(result)
	switch {
	case err != nil && slices.ContainsFunc(args, isUnknown): // such as a hole for %d
		return cty.DynamicVal, nil
	case err != nil || !isString:
		return result, err
	default:
		return e.String(e.tracedOrCaller(longest).Retrace(s, 0, len(longest))), nil
	}
}

// Base64 encodes a text, and remembers what it was. If it gzips the text first, it does so as the cloudinit provider does.
func (e *Evaluator) Base64(plain *text.Traced, gzips bool) cty.Value {
	if gzips {
		return e.base64Of(plain, gzipped(plain.String(), false))
	}
	return e.base64Of(plain, plain.String())
}

func (e *Evaluator) base64Gzip(args []string) (cty.Value, error) {
	return e.base64Of(e.tracedOrCaller(args[0]), gzipped(args[0], true)), nil
}

// base64Of encodes data that is a text, or its gzip.
func (e *Evaluator) base64Of(plain *text.Traced, data string) cty.Value {
	encoded := base64.StdEncoding.EncodeToString([]byte(data))
	return e.remember(&origin{traced: text.Assemble(plain.Substitute(0, encoded)), plain: plain})
}

// gzipped has Terraform's bytes, since they count against EC2's limit: the default level, and for base64gzip() a flush at the end.
func gzipped(s string, flushes bool) string {
	// A Builder takes everything, so nothing can fail.
	var packed strings.Builder
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, s)

	if flushes {
		_ = writer.Flush()
	}
	_ = writer.Close()
	return packed.String()
}

func (e *Evaluator) fromBase64(args []string) (cty.Value, error) {
	encoded := args[0]
	if text.HasHole(encoded) {
		return cty.DynamicVal, nil
	}

	decoded, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !utf8.Valid(decoded) {
		return cty.NilVal, errRefused
	}

	if o := e.origins[identityOf(encoded)]; o != nil && o.plain != nil {
		return e.String(o.plain), nil
	}
	return e.String(text.Assemble(e.tracedOrCaller(encoded).Substitute(0, string(decoded)))), nil
}
