package golden

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"slices"

	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/parallel"
)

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
