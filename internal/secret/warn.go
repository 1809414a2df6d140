package secret

import (
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/text"
)

// Warn reports each secret in a text that will be user data. Of one with several lines it reports the first.
func Warn(r *diag.Report, at diag.Place, content string) {
	cursor := text.Cursor{Text: content}
	lastLine, lastWhat := 0, ""
	for _, match := range Find(content) {
		line, column := cursor.Position(match.Start)
		goesOn := line == lastLine+1 && match.What == lastWhat
		lastLine, lastWhat = line, match.What
		if !goesOn && match.End-match.Start >= shortest {
			r.Warnf(at.At(line, column), diag.SecretInUserData, "this holds a secret (%s), and anything on the node can read user data",
				match.What).Hint("fetch it at boot from Secrets Manager or Parameter Store")
		}
	}
}
