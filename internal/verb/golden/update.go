package golden

import (
	"cmp"
	"context"
	"os"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/parallel"
)

// Update corrects the mismatches. It writes every new file before it moves any
// into place, so a full disk or an interruption changes nothing.
func Update(ctx context.Context, dir string, mismatches []Mismatch) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := files.RemoveStaged(dir); err != nil {
		return err
	}

	leftOvers, toWrite := lo.FilterReject(mismatches, func(m Mismatch, _ int) bool { return m.State == LeftOver })
	staged, err := stageAll(ctx, toWrite)
	if err != nil {
		discardAll(staged)
		return err
	}

	for i, file := range staged {
		if err := file.Commit(); err != nil {
			discardAll(staged[i+1:])
			return err
		}
	}

	for _, m := range leftOvers {
		if err := os.Remove(m.Path); err != nil {
			return err
		}
	}
	return nil
}

// stageAll returns the files that it has staged, also after an error.
func stageAll(ctx context.Context, mismatches []Mismatch) ([]files.Staged, error) {
	type outcome struct {
		file files.Staged
		err  error
	}
	outcomes := parallel.Map(mismatches, func(m Mismatch) outcome {
		if err := ctx.Err(); err != nil {
			return outcome{err: err}
		}

		// Waiting for the disk would be slow for thousands of files, and they can be written again.
		file, err := files.Stage(m.Path, []byte(m.want), 0o644, false)
		return outcome{file: file, err: err}
	})

	var staged []files.Staged
	var firstError error
	for _, o := range outcomes {
		firstError = cmp.Or(firstError, o.err)
		if o.err == nil {
			staged = append(staged, o.file)
		}
	}
	return staged, cmp.Or(firstError, ctx.Err())
}

func discardAll(staged []files.Staged) {
	for _, file := range staged {
		file.Discard()
	}
}
