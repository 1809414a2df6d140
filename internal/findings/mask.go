package findings

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Masked is the findings with their secrets hidden.
func Masked(all userdata.Findings, masker *secret.Masker) userdata.Findings {
	return lo.Map(all, func(f userdata.Finding, _ int) userdata.Finding {
		f.Message, f.Hint, f.Excerpt = masker.Mask(f.Message), masker.Mask(f.Hint), masker.Mask(f.Excerpt)
		// A line of a key or of a base64 part does not show by itself what it is.
		if line := strings.TrimSpace(f.Excerpt); masker != nil && len(line) >= 60 && text.IsMadeOf(line, "+/=") {
			f.Excerpt = ""
		}
		f.Related = lo.Map(f.Related, func(other userdata.Related, _ int) userdata.Related {
			other.Message = masker.Mask(other.Message)
			return other
		})
		return f
	})
}
