package userdata

import (
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
)

// MaxSize is the most user data that EC2 takes, in bytes before base64.
const MaxSize = 16384

// eksShare is about what EKS adds to a fragment, most of it the CA.
const eksShare = 2500

// pack makes the text fit EC2's limit.
func (j *job) pack(output string) Result {
	whyPlain := ""
	switch {
	case j.Target == EKSFragment:
		whyPlain = "EKS cannot merge gzipped user data"
	case j.Family == Custom:
		whyPlain = "Custom user data is passed on unchanged"
	case !j.can.gzip:
		whyPlain = string(j.Family) + " does not read gzip"
	case j.Compression == CompressNever:
		whyPlain = "compression is turned off"
	}
	if j.Compression == CompressAlways && whyPlain != "" {
		j.Errorf(diag.Setting("compress"), diag.FamilyUnsupported, "cannot compress: %s", whyPlain).Hint("use --compress auto")
	}
	at, data := diag.Setting("userData"), output
	gzipped := whyPlain == "" && (j.Compression == CompressAlways || len(output) > MaxSize)
	if gzipped {
		data, whyPlain = text.Gzip(output), "gzipped"
	}
	switch {
	case len(data) > MaxSize:
		j.Errorf(at, diag.TooLarge, "the user data is %d bytes (%s), and EC2 takes %d; its parts are %s", len(data), whyPlain, MaxSize, j.sizes(output)).
			Hint("fetch large files at boot, from S3 for example, or build them into the image")
	case j.Target == EKSFragment && len(data) > MaxSize-eksShare:
		j.Warnf(at, diag.TooLarge, "the fragment is %d bytes, and must share EC2's %d with the bootstrap that EKS adds", len(data), MaxSize).
			Hint("shorten it, or use the target eks-managed, which can be gzipped")
	case j.Target == Karpenter && len(output) > MaxSize:
		j.karpenterLoses(at, "does not gzip, so EC2 would refuse its launch template", "shorten the user data")
	}
	result := Result{Text: output, Data: data, Base64: text.Base64(data), Placeholders: j.cluster.placeholders}
	result.Parts = slices.Grow(result.Parts, len(j.parts))
	for _, part := range j.parts {
		result.Parts = append(result.Parts, Part{part.Type, part.Body, part.Filename(), part.Header("Merge-Type")})
	}
	return result
}

// sizes lists what each piece weighs before gzip.
func (j *job) sizes(output string) string {
	var sizes []string
	rest := len(output)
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
	for _, part := range j.parts {
		if part.At.Source != nil {
			add(part.At.String(), len(part.Body))
		}
	}
	if j.parts == nil {
		addDocuments("userData", j.UserData)
	}
	addDocuments("postBootstrap", j.PostBootstrap)
	if rest > 0 {
		add("generated", rest)
	}
	return strings.Join(sizes, ", ")
}
