package userdata

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/codec/losses"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/packing"
)

// MaxSize is the most user data that EC2 takes, in bytes before base64.
const MaxSize = family.MaxSize

// eksShare is about what EKS adds to a fragment, most of it the CA.
const eksShare = 2500

// pack makes the text fit EC2's limit. A hole counts as empty, so that only what is sure to be too large is refused.
func (m *merger) pack(output family.Output) Result {
	whyPlain := m.whyNotGzip()
	if m.Compression == CompressAlways && whyPlain != "" {
		m.Errorf(finding.Setting("compress"), finding.FamilyUnsupported, "cannot compress: %s", whyPlain).Hint("use --compress auto")
	}

	plainSize := leastSize(output.Text)
	wantsGzip := m.Compression == CompressAlways || plainSize > MaxSize

	data := output.Text
	if wantsGzip && whyPlain == "" {
		data = packing.Gzip(output.Text)
		m.checkSize(output, leastGzipSize(output.Text, len(data)), "gzipped")
	} else {
		m.checkSize(output, plainSize, whyPlain)
	}

	return Result{
		Text:         output.Text,
		Data:         data,
		Base64:       base64.StdEncoding.EncodeToString([]byte(data)),
		Parts:        publicParts(output),
		Placeholders: m.usesPlaceholders,
	}
}

// whyNotGzip is empty if the user data may be gzipped.
func (m *merger) whyNotGzip() string {
	switch {
	case m.Target == EKSFragment:
		return "EKS cannot merge gzipped user data"
	case m.plan.Family.PassesThrough():
		return "Custom user data is passed on unchanged"
	case !m.plan.Family.Gzip:
		return string(m.Family) + " does not read gzip"
	case m.Compression == CompressNever:
		return "compression is turned off"
	default:
		return ""
	}
}

// checkSize judges the size that EC2 counts. form says that the data is gzipped, or why it is not.
func (m *merger) checkSize(output family.Output, size int, form string) {
	switch {
	case size > MaxSize:
		m.Errorf(atUserData, finding.TooLarge, "the user data is %d bytes (%s), and EC2 takes %d; its parts are %s",
			size, form, MaxSize, m.describeSizes(output)).
			Hint(fetchLargeFiles + ", or build them into the image")
	case m.Target == EKSFragment && size > MaxSize-eksShare:
		m.Warnf(atUserData, finding.TooLarge, "the fragment is %d bytes, and must share EC2's %d with the bootstrap that EKS adds",
			size, MaxSize).
			Hint("shorten it, or use the target eks-managed, which can be gzipped")
	case m.Target == Karpenter && leastSize(output.Text) > MaxSize:
		losses.Loses(m.Report, atUserData, "does not gzip, so EC2 would refuse its launch template", "shorten the user data")
	}
}

func publicParts(output family.Output) []Part {
	var parts []Part
	for _, part := range output.Parts {
		parts = append(parts, Part{
			ContentType: part.Type,
			Content:     part.Body,
			Filename:    part.Filename(),
			MergeType:   part.Header("Merge-Type"),
		})
	}
	return parts
}

// share is what one piece of the user data weighs before gzip.
type share struct {
	name string
	size int
}

// describeSizes lists the pieces of the user data, so that the user sees which to shorten.
func (m *merger) describeSizes(output family.Output) string {
	var shares []share
	for _, part := range output.Parts {
		if part.At.Source != nil {
			shares = append(shares, share{name: part.At.String(), size: leastSize(part.Body)})
		}
	}
	if output.Parts == nil {
		shares = sharesOf("userData", m.UserData)
	}
	shares = slices.Concat(shares, sharesOf("postBootstrap", m.PostBootstrap), sharesOf("trustedCAs", m.TrustedCAs))

	generated := leastSize(output.Text) - lo.SumBy(shares, func(s share) int { return s.size })
	if generated > 0 {
		shares = append(shares, share{name: "generated", size: generated})
	}

	descriptions := lo.Map(shares, func(s share, _ int) string { return fmt.Sprintf("%s: %d bytes", s.name, s.size) })
	return strings.Join(descriptions, ", ")
}

func sharesOf(list string, documents []Document) []share {
	return lo.Map(documents, func(document Document, i int) share {
		return share{name: cmp.Or(document.Name, finding.Item(list, i).String()), size: leastSize(document.Content)}
	})
}
