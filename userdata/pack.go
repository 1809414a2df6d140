package userdata

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/packing"
)

// MaxSize is the most user data that EC2 takes, in bytes before base64.
const MaxSize = family.MaxSize

// eksShare is about what EKS adds to a fragment, most of it the CA.
const eksShare = 2500

// pack makes the text fit EC2's limit.
func (m *merger) pack(written family.Output) Result {
	output := written.Text
	whyPlain := ""
	switch {
	case m.Target == EKSFragment:
		whyPlain = "EKS cannot merge gzipped user data"
	case m.plan.Family.PassesThrough():
		whyPlain = "Custom user data is passed on unchanged"
	case !m.plan.Family.Gzip:
		whyPlain = string(m.Family) + " does not read gzip"
	case m.Compression == CompressNever:
		whyPlain = "compression is turned off"
	}
	if m.Compression == CompressAlways && whyPlain != "" {
		m.Errorf(diag.Setting("compress"), diag.FamilyUnsupported, "cannot compress: %s", whyPlain).Hint("use --compress auto")
	}
	at, data := diag.Setting("userData"), output
	gzipped := whyPlain == "" && (m.Compression == CompressAlways || len(output) > MaxSize)
	if gzipped {
		data, whyPlain = packing.Gzip(output), "gzipped"
	}
	switch {
	case len(data) > MaxSize:
		m.Errorf(at, diag.TooLarge, "the user data is %d bytes (%s), and EC2 takes %d; its parts are %s", len(data), whyPlain, MaxSize,
			m.sizes(written)).
			Hint("fetch large files at boot, from S3 for example, or build them into the image")
	case m.Target == EKSFragment && len(data) > MaxSize-eksShare:
		m.Warnf(at, diag.TooLarge, "the fragment is %d bytes, and must share EC2's %d with the bootstrap that EKS adds", len(data),
			MaxSize).
			Hint("shorten it, or use the target eks-managed, which can be gzipped")
	case m.Target == Karpenter && len(output) > MaxSize:
		karpenter.Loses(&m.Report, at, "does not gzip, so EC2 would refuse its launch template", "shorten the user data")
	}
	result := Result{Text: output, Data: data, Base64: base64.StdEncoding.EncodeToString([]byte(data)), Placeholders: m.placeholders}
	for _, part := range written.Parts {
		result.Parts = append(result.Parts, Part{part.Type, part.Body, part.Filename(), part.Header("Merge-Type")})
	}
	return result
}

// sizes lists what each piece weighs before gzip.
func (m *merger) sizes(written family.Output) string {
	var sizes []string
	rest := len(written.Text)
	add := func(name string, size int) {
		sizes, rest = append(sizes, fmt.Sprintf("%s: %d bytes", name, size)), rest-size
	}
	addDocuments := func(list string, documents []Document) {
		for i, document := range documents {
			if document.Name == "" {
				document.Name = diag.Item(list, i).String()
			}
			add(document.Name, len(document.Content))
		}
	}
	for _, part := range written.Parts {
		if part.At.Source != nil {
			add(part.At.String(), len(part.Body))
		}
	}
	if written.Parts == nil {
		addDocuments("userData", m.UserData)
	}
	addDocuments("postBootstrap", m.PostBootstrap)
	addDocuments("trustedCAs", m.TrustedCAs)
	if rest > 0 {
		add("generated", rest)
	}
	return strings.Join(sizes, ", ")
}
