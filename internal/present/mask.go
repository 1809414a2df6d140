package present

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

// Masked is the findings with their secrets hidden, and each excerpt cut down to what is printed.
func Masked(all userdata.Findings, masker *secret.Masker) userdata.Findings {
	masked := lo.Map(all, func(f userdata.Finding, _ int) userdata.Finding {
		f.Message = masker.Message(f.Message)
		f.Hint = masker.Message(f.Hint)
		f.Related = lo.Map(f.Related, func(other userdata.Related, _ int) userdata.Related {
			other.Message = masker.Message(other.Message)
			return other
		})
		return f
	})

	// The excerpts take a turn of their own, as the Masker reads a line once for all the findings in it that follow each other.
	for i, f := range masked {
		masked[i].Excerpt = maskedExcerpt(f, masker)
	}
	return masked
}

// maskedExcerpt cuts a long line, such as minified JSON, down to what is near the column.
func maskedExcerpt(f userdata.Finding, masker *secret.Masker) string {
	const width, shortestEncodedLine = 160, 60
	start := max(min(f.Column-width/4, len(f.Excerpt)-width), 0)
	end := min(start+width, len(f.Excerpt))
	shown := masker.Excerpt(f.Excerpt, start, end)

	// A line of a key or of a base64 part does not show by itself what it is.
	if line := strings.TrimSpace(shown); masker != nil && len(line) >= shortestEncodedLine && text.IsMadeOf(line, "+/=") {
		return ""
	}
	if start > 0 {
		shown = "..." + shown
	}
	if end < len(f.Excerpt) {
		shown += "..."
	}
	return shown
}
