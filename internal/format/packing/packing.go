// Package packing undoes, within limits, the gzip and base64 around user data.
package packing

import (
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/udgen/udgen/internal/finding"
)

// Limits on user data, before and after unpacking.
const (
	MaxUserData = 1 << 20
	MaxLayers   = 8
)

// ErrTooLarge says that unpacking would pass MaxUserData.
var ErrTooLarge = errors.New("it unpacks to more than the limit of 1 MiB")

// IsGzip reports whether s starts with gzip's magic bytes.
func IsGzip(s string) bool { return strings.HasPrefix(s, "\x1f\x8b") }

// Gunzip unpacks s, up to MaxUserData.
func Gunzip(s string) (string, error) {
	reader, err := gzip.NewReader(strings.NewReader(s))
	if err != nil {
		return "", fmt.Errorf("it is corrupt: %w", err)
	}

	var plain strings.Builder
	if _, err := io.Copy(&plain, io.LimitReader(reader, MaxUserData+1)); err != nil {
		return "", fmt.Errorf("it is corrupt: %w", err)
	}

	if plain.Len() > MaxUserData {
		return "", ErrTooLarge
	}
	return plain.String(), nil
}

// Unpack is Gunzip that reports its failure.
func Unpack(r *finding.Report, at finding.Place, s string) (string, bool) {
	plain, err := Gunzip(s)
	switch {
	case errors.Is(err, ErrTooLarge):
		r.Errorf(at, finding.Limit, "cannot read this gzip data: %v", err).Hint("fetch large files at boot, from S3 for example")
	case err != nil:
		r.Errorf(at, finding.Encoding, "cannot read this gzip data: %v", err).Hint("give the plain text")
	}
	return plain, err == nil
}

// Gzip packs s with no name or time, so that equal input gives equal bytes.
func Gzip(s string) string {
	// The level is valid and a Builder takes everything: nothing can fail.
	var packed strings.Builder
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, _ = io.WriteString(writer, s)
	_ = writer.Close()

	return packed.String()
}

// FromBase64 decodes standard base64 that may be wrapped and indented.
func FromBase64(s string) (string, bool) {
	unwrapped := strings.Join(strings.Fields(s), "")
	decoded, err := base64.StdEncoding.DecodeString(unwrapped)
	return string(decoded), err == nil && len(decoded) > 0
}
