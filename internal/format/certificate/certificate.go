// Package certificate reads X.509 certificates. crypto/x509 would link the network stack and
// every cipher into a program that only renders, and it refuses some CAs that OpenSSL takes.
package certificate

import (
	"encoding/asn1"
	"errors"
	"time"
)

// signed and the types within it follow RFC 5280, section 4.1.
type signed struct {
	Content   content
	Algorithm algorithm
	Signature asn1.BitString
}

type content struct {
	Version   int `asn1:"optional,explicit,tag:0"`
	Serial    asn1.RawValue
	Algorithm algorithm
	Issuer    []attributeSET
	Validity  struct{ NotBefore, NotAfter time.Time }
	Subject   []attributeSET
	PublicKey struct {
		Algorithm algorithm
		Key       asn1.BitString
	}
	IssuerID   asn1.BitString `asn1:"optional,tag:1"`
	SubjectID  asn1.BitString `asn1:"optional,tag:2"`
	Extensions []extension    `asn1:"optional,explicit,tag:3"`
}

type algorithm struct {
	ID         asn1.ObjectIdentifier
	Parameters asn1.RawValue `asn1:"optional"`
}

// attributeSET has that suffix so that encoding/asn1 reads it as a set.
type attributeSET []struct {
	Type  asn1.ObjectIdentifier
	Value asn1.RawValue
}

type extension struct {
	ID       asn1.ObjectIdentifier
	Critical bool `asn1:"optional"`
	Value    []byte
}

// Certificate is what udgen needs of one.
type Certificate struct {
	DER        []byte
	CommonName string
}

var commonNameID = asn1.ObjectIdentifier{2, 5, 4, 3}

// Parse reads one certificate in DER. It checks the structure, and no signature.
func Parse(der []byte) (Certificate, error) {
	var whole signed
	rest, err := asn1.Unmarshal(der, &whole)
	if err != nil {
		return Certificate{}, errors.New("it is cut short, or is not X.509")
	}
	if len(rest) > 0 {
		return Certificate{}, errors.New("other data follows it")
	}

	return Certificate{DER: der, CommonName: commonName(whole.Content.Subject)}, nil
}

// commonName is the last one that can be read, or "". It is only shown, so one that cannot be read is no error.
func commonName(subject []attributeSET) string {
	name := ""
	for _, attributes := range subject {
		for _, attribute := range attributes {
			if attribute.Type.Equal(commonNameID) {
				_, _ = asn1.Unmarshal(attribute.Value.FullBytes, &name)
			}
		}
	}
	return name
}
