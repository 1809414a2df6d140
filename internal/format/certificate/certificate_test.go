package certificate_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"math/big"
	"slices"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/certificate"
)

func TestParseAgreesWithX509(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	subject := pkix.Name{CommonName: "Société Root", Organization: []string{"Example"}}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(7), Subject: subject, NotAfter: time.Date(2060, 1, 1, 0, 0, 0, 0, time.UTC),
		IsCA: true, BasicConstraintsValid: true,
	}
	der := lo.Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	if parsed, err := certificate.Parse(der); err != nil || parsed.CommonName != subject.CommonName {
		t.Errorf("got %q, %v", parsed.CommonName, err)
	}

	for i := range der {
		for _, damaged := range [][]byte{der[:i], slices.Delete(slices.Clone(der), i, i+1), slices.Insert(slices.Clone(der), i, 0)} {
			if _, err := certificate.Parse(damaged); err == nil {
				t.Errorf("a byte more or less at %d is not noticed", i)
			}
		}
	}
	for name, other := range map[string][]byte{
		"a request":    lo.Must(x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: subject}, key)),
		"a key":        lo.Must(x509.MarshalPKCS8PrivateKey(key)),
		"a public key": lo.Must(x509.MarshalPKIXPublicKey(key.Public())),
		"two":          slices.Concat(der, der),
	} {
		if _, err := certificate.Parse(other); err == nil {
			t.Errorf("%s is taken for a certificate", name)
		}
	}
}
