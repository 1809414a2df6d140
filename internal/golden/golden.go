// Package golden keeps each group's user data in a file, for regression tests
// in the user's own repository.
package golden

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/diff"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/text"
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
	// Masked asks for a file without the secrets. One that was written so stays so.
	Masked bool
}

const maskedMark = " masked:"

// content is what a group's file holds. Git may change line ends, so the
// comparison ignores them; where they matter, a digest in the header covers them.
func (g Group) content() string {
	if g.Masked {
		return g.maskedContent()
	}
	if text.Decode(g.Text) != g.Text {
		return fmt.Sprintf("%s sha256:%x\n%s", header, sha256.Sum256([]byte(g.Text)), g.Text)
	}
	return header + "\n" + g.Text
}

// maskedContent has a digest of the secrets in its header, so that a changed one fails
// the comparison. At 16 bits it is too short to confirm a guess.
func (g Group) maskedContent() string {
	var secrets []string
	masked := secret.Replace(text.Decode(g.Text), func(value string) string {
		secrets = append(secrets, value)
		return "(secret)"
	})
	if secrets == nil {
		return Group{Text: g.Text}.content()
	}
	return fmt.Sprintf("%s%s%.2x\n%s", header, maskedMark, sha256.Sum256([]byte(strings.Join(secrets, "\n"))), masked)
}

// State is how a file compares with its group.
type State string

// The states of a file that is not as it should be.
const (
	Changed  State = "changed"
	Missing  State = "missing"
	LeftOver State = "left over"
)

// Mismatch is a file that is not as it should be.
type Mismatch struct {
	Path         string
	State        State
	stored, want string
}

// Texts are those in which the secrets of Diff stand beside their keys.
func (m Mismatch) Texts() (texts []string) {
	for _, content := range []string{m.stored, m.want} {
		node, _ := userdata.Inspect(inspect.WithoutGoldenHeader(content))
		texts = append(texts, inspect.TextsOfNode(node)...)
	}
	return texts
}

// WarnOfSecrets reports the files into which Update would write a secret.
func WarnOfSecrets(mismatches []Mismatch) userdata.Findings {
	var r diag.Report
	for _, m := range mismatches {
		if found := secret.Find(m.want); len(found) > 0 {
			r.Warnf(diag.Place{Source: &diag.Source{Name: m.Path}}, diag.SecretInGolden, "this golden file gets a secret (%s)",
				found[0].What).
				Hint("pass --mask-secrets, or keep the file out of git")
		}
	}
	return findings.Of(&r)
}

// Diff goes from the stored file to what it should be.
func (m Mismatch) Diff() string {
	if !utf8.ValidString(m.stored + m.want) {
		return "the bytes differ, and are not text\n"
	}
	stored, want := text.Decode(m.stored), text.Decode(m.want)
	shown := diff.Unified(filepath.Base(m.Path), stored, want)
	if m.State != Changed || !strings.Contains(stored+want, "\nContent-Transfer-Encoding: base64\n") {
		return shown
	}
	// Nobody can read what has changed in a base64 part.
	before, _ := userdata.Inspect(inspect.WithoutGoldenHeader(stored))
	after, _ := userdata.Inspect(inspect.WithoutGoldenHeader(want))
	return shown + "decoded:\n" + diff.Plain([]diff.Comparison{diff.Compare("", &diff.Side{Node: before}, &diff.Side{Node: after})})
}

// Compare checks the groups that wanted accepts against the files in dir. If it
// accepts all, files of groups that are gone are mismatches too.
func Compare(dir string, groups []Group, wanted func(index int) bool) ([]Mismatch, error) {
	names := fileNames(groups)
	var indexes []int
	expected := map[string]bool{}
	for i, name := range names {
		expected[strings.ToLower(name)] = true
		if wanted(i) {
			indexes = append(indexes, i)
		}
	}
	type outcome struct {
		Mismatch
		err error
	}
	outcomes := parallel.Map(indexes, func(i int) outcome {
		m, group := Mismatch{Path: filepath.Join(dir, names[i])}, groups[i]
		stored, err := read(m.Path)
		group.Masked = group.Masked || strings.HasPrefix(text.Decode(stored), header+maskedMark)
		m.stored, m.want = stored, group.content()
		switch {
		case os.IsNotExist(err):
			m.State = Missing
		case err != nil:
			return outcome{err: fmt.Errorf("cannot read %s: %w", m.Path, err)}
		case stored == m.want || text.Decode(stored) == text.Decode(m.want):
			return outcome{}
		default:
			m.State = Changed
		}
		return outcome{Mismatch: m}
	})
	var mismatches []Mismatch
	for _, o := range outcomes {
		if o.err != nil {
			return nil, o.err
		}
		if o.State != "" {
			mismatches = append(mismatches, o.Mismatch)
		}
	}
	if len(indexes) < len(groups) {
		return mismatches, nil
	}
	leftOvers, err := findLeftOvers(dir, expected)
	return append(mismatches, leftOvers...), err
}

func read(path string) (string, error) { return files.Read(path, nil, 2*packing.MaxUserData) }

func findLeftOvers(dir string, expected map[string]bool) ([]Mismatch, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	var leftOvers []Mismatch
	for _, entry := range entries {
		if expected[strings.ToLower(entry.Name())] || !entry.Type().IsRegular() || filepath.Ext(entry.Name()) != extension {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		stored, err := read(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", path, err)
		}
		if inspect.WithoutGoldenHeader(stored) != stored {
			leftOvers = append(leftOvers, Mismatch{Path: path, State: LeftOver, stored: stored})
		}
	}
	return leftOvers, nil
}

// Update corrects the mismatches. It writes every new file before it moves any
// into place, so a full disk or an interruption changes nothing.
func Update(ctx context.Context, dir string, mismatches []Mismatch) error {
	if err := cmp.Or(os.MkdirAll(dir, 0o755), files.RemoveStaged(dir)); err != nil {
		return err
	}
	type outcome struct {
		files.Staged
		err error
	}
	toWrite := slices.DeleteFunc(slices.Clone(mismatches), func(m Mismatch) bool { return m.State == LeftOver })
	outcomes := parallel.Map(toWrite, func(m Mismatch) (o outcome) {
		o.err = ctx.Err()
		if o.err == nil {
			o.Staged, o.err = files.Stage(m.Path, []byte(m.want), fs.FileMode(0o644), false)
		}
		return o
	})
	failure := ctx.Err()
	if i := slices.IndexFunc(outcomes, func(o outcome) bool { return o.err != nil }); i >= 0 {
		failure = outcomes[i].err
	}
	for _, o := range outcomes {
		if failure != nil {
			o.Discard()
		} else {
			failure = o.Commit()
		}
	}
	for _, m := range mismatches {
		if m.State == LeftOver && failure == nil {
			failure = os.Remove(m.Path)
		}
	}
	return failure
}

// Render renders the groups that answer to name. The others still decide the names of the files.
func Render(groups []*nodegroup.Group, name string, masked bool) ([]Group, userdata.Findings) {
	results := parallel.Map(groups, func(g *nodegroup.Group) (result userdata.Result) {
		if g.AnswersTo(name) {
			result, _ = g.Render()
		}
		return userdata.Result{Text: result.Text, Findings: result.Findings} // the rest would only take memory
	})
	var goldens []Group
	var all userdata.Findings
	for i, result := range results {
		goldens = append(goldens, Group{Name: groups[i].Name, File: groups[i].File, Text: result.Text, Masked: masked})
		all = append(all, result.Findings...)
	}
	return goldens, all
}
