package userdata

import (
	"encoding/pem"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/format/certificate"
	"github.com/udgen/udgen/internal/text"
)

// mergeCAs writes each certificate anew, so that comments, line ends and DER make no difference.
func (m *merger) mergeCAs() {
	for i, given := range m.TrustedCAs {
		source, ok := m.source("trustedCAs", i, given)
		if !ok {
			continue
		}
		if ca, err := certificate.Parse([]byte(given.Content)); err == nil {
			m.trust(ca)
			continue
		}
		source.Text = text.Decode(given.Content)
		m.readPEM(diag.Start(source), source.Text)
	}
}

func (m *merger) trust(ca certificate.Certificate) {
	encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ca.DER})
	m.plan.Setup.CAs = lo.Union(m.plan.Setup.CAs, []string{string(encoded)})
}

// readPEM takes the blocks one by one, as pem.Decode skips a broken one without a word.
func (m *merger) readPEM(start diag.Place, content string) {
	const begin = "-----BEGIN "
	pieces := strings.Split(content, begin)
	if len(pieces) == 1 {
		m.Errorf(start, diag.CertificateInvalid, "this holds no certificate").Hint("give PEM or DER, as {file: corp.pem} or {content: ...}")
	}
	line := 1 + strings.Count(pieces[0], "\n")
	for _, piece := range pieces[1:] {
		at := start.At(line, 0)
		line += strings.Count(piece, "\n")
		unindented := lo.Map(strings.Split(begin+piece, "\n"), func(line string, _ int) string { return strings.TrimSpace(line) })
		block, _ := pem.Decode([]byte(strings.Join(unindented, "\n")))
		if block == nil {
			m.Errorf(at, diag.CertificateInvalid, "this PEM block is cut short, or is not base64").Hint("copy it again, with its END line")
			continue
		}
		switch ca, err := certificate.Parse(block.Bytes); {
		case block.Type != "CERTIFICATE":
			m.Errorf(at, diag.CertificateInvalid, "this block is a %s, and not a CERTIFICATE", diag.Short(block.Type)).
				Hint("give only the CA's certificates, and never a key")
		case err != nil:
			m.Errorf(at, diag.CertificateInvalid, "this certificate does not parse: %v", err).Hint("check it with openssl x509 -text")
		default:
			m.trust(ca)
		}
	}
}
