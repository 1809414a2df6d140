package userdata

import (
	"encoding/pem"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/certificate"
	"github.com/udgen/udgen/internal/text"
)

const pemBegin = "-----BEGIN "

// mergeCAs writes each certificate anew, so that comments, line ends and DER make no difference.
func (m *merger) mergeCAs() {
	for i, given := range m.TrustedCAs {
		source, fits := m.sourceOf("trustedCAs", i, given)
		if !fits {
			continue
		}

		if ca, err := certificate.Parse([]byte(given.Content)); err == nil {
			m.trust(ca)
			continue
		}

		source.Text = text.Decode(given.Content)
		m.readPEM(finding.Start(source), source.Text)
	}
}

func (m *merger) trust(ca certificate.Certificate) {
	encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ca.DER})
	m.plan.Setup.CAs = lo.Union(m.plan.Setup.CAs, []string{string(encoded)})
}

// readPEM takes the blocks one by one, as pem.Decode skips a broken one in silence.
func (m *merger) readPEM(start finding.Place, content string) {
	pieces := strings.Split(content, pemBegin)
	preamble, blocks := pieces[0], pieces[1:]

	holeMayHaveOne := m.Unchecked(start, preamble)
	if len(blocks) == 0 && !holeMayHaveOne {
		m.Errorf(start, finding.CertificateInvalid, "this holds no certificate").
			Hint("give PEM or DER, as {file: corp.pem} or {content: ...}")
	}

	line := 1 + strings.Count(preamble, "\n")
	for _, block := range blocks {
		m.readPEMBlock(start.At(line, 0), pemBegin+block)
		line += strings.Count(block, "\n")
	}
}

func (m *merger) readPEMBlock(at finding.Place, content string) {
	isPartlyUnknown := m.Unchecked(at, content)
	lines := lo.Map(strings.Split(content, "\n"), func(line string, _ int) string { return strings.TrimSpace(line) })
	block, _ := pem.Decode([]byte(strings.Join(lines, "\n")))

	if block == nil {
		if !isPartlyUnknown {
			m.Errorf(at, finding.CertificateInvalid, "this PEM block is cut short, or is not base64").
				Hint("copy it again, with its END line")
		}
		return
	}

	if !mayEqual(block.Type, "CERTIFICATE") {
		m.Errorf(at, finding.CertificateInvalid, "this block is a %s, and not a CERTIFICATE", finding.Short(block.Type)).
			Hint("give only the CA's certificates, and never a key")
		return
	}

	ca, err := certificate.Parse(block.Bytes)
	if err == nil {
		m.trust(ca)
	} else if !isPartlyUnknown {
		m.Errorf(at, finding.CertificateInvalid, "this certificate does not parse: %v", err).Hint("check it with openssl x509 -text")
	}
}
