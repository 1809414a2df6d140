// Package golden keeps each group's user data in a file, for regression tests
// in the user's own repository.
package golden

import (
	"crypto/sha256"
	"fmt"

	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

// Users commit these files, so their names must stay as they are. By the header
// udgen knows the files that it may remove.
const (
	header    = inspect.GoldenHeader
	extension = ".golden"
)

// Group is the user data of one group.
type Group struct {
	Name, File, Text string
}

// Options say which groups to compare, and how.
type Options struct {
	// IsWanted picks the groups by their index. Unless it accepts all, no file counts as left over.
	IsWanted func(index int) bool
	// Masked asks for files without the secrets. One that was written so stays so.
	Masked bool
	// Variables have filled the input in, and may be secrets.
	Variables []secret.Value
}

// plainContent is what a file with no mask holds. Git may change line ends, so the
// comparison ignores them; where they matter, a digest in the header covers them.
func plainContent(userData string) string {
	if text.Decode(userData) != userData {
		return fmt.Sprintf("%s sha256:%x\n%s", header, sha256.Sum256([]byte(userData)), userData)
	}
	return header + "\n" + userData
}

// Render renders the groups that answer to name. The others still decide the names of the files.
func Render(groups []*nodegroup.Group, name string) ([]Group, userdata.Findings) {
	results := parallel.Map(groups, func(g *nodegroup.Group) userdata.Result {
		if !g.AnswersTo(name) {
			return userdata.Result{}
		}

		result, _ := g.Render()
		return userdata.Result{Text: result.Text, Findings: result.Findings} // the rest would only take memory
	})

	var goldens []Group
	var all userdata.Findings
	for i, result := range results {
		goldens = append(goldens, Group{Name: groups[i].Name, File: groups[i].File, Text: result.Text})
		all = append(all, result.Findings...)
	}
	return goldens, all
}
