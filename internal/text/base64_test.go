package text_test

import (
	"encoding/base64"
	"math/rand/v2"
	"testing"

	"github.com/udgen/udgen/internal/text"
)

func TestBase64IsTheStandardLibrarys(t *testing.T) {
	random, data := rand.New(rand.NewPCG(1, 1)), []byte{}
	for range 2000 {
		if got, want := text.Base64(string(data)), base64.StdEncoding.EncodeToString(data); got != want {
			t.Fatalf("%d bytes: got %s, want %s", len(data), got, want)
		}
		data = append(data, byte(random.Uint32()))
	}
}
