package text

import (
	"encoding/base64"
	"encoding/binary"
	"strings"
	"sync"
)

// base64Pairs holds the two characters for each 12 bits.
var base64Pairs = sync.OnceValue(func() *[1 << 12]uint16 {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	var pairs [1 << 12]uint16
	for bits := range pairs {
		pairs[bits] = uint16(alphabet[bits>>6])<<8 | uint16(alphabet[bits&63])
	}
	return &pairs
})

// Base64 is base64.StdEncoding's encoding, six bytes at a time. The standard
// library's loop and second copy took a sixth of a whole Render.
func Base64(data string) string {
	var b strings.Builder
	var buffer [512]byte
	b.Grow(base64.StdEncoding.EncodedLen(len(data)))
	for pairs := base64Pairs(); len(data) >= 8; {
		n := 0
		for ; n < len(buffer) && len(data) >= 8; n, data = n+8, data[6:] {
			bits := binary.BigEndian.Uint64([]byte(data[:8]))
			binary.BigEndian.PutUint64(buffer[n:], uint64(pairs[bits>>52])<<48|uint64(pairs[bits>>40&0xfff])<<32|uint64(pairs[bits>>28&0xfff])<<16|uint64(pairs[bits>>16&0xfff]))
		}
		b.Write(buffer[:n])
	}
	b.Write(base64.StdEncoding.AppendEncode(buffer[:0], []byte(data)))
	return b.String()
}

// FromBase64 decodes standard base64 that may be wrapped and indented.
func FromBase64(s string) (string, bool) {
	if strings.Contains(s, " ") || strings.Contains(s, "\t") {
		s = strings.Join(strings.Fields(s), "")
	}
	decoded, err := base64.StdEncoding.DecodeString(s)
	return string(decoded), err == nil && len(decoded) > 0
}
