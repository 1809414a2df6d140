package terraform

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/terraform/config"
)

// noteOtherVarFiles is for a root module that was read with no file of the user's choice, although it has some, such as prod.tfvars.
// Those hold the values that are really applied, so the run is not ok, and a change to one may replace nodes.
func noteOtherVarFiles(run *load.Run, folder string) {
	for _, e := range run.Listed() {
		isOwn := config.IsVarFile(e.Path) && run.IsBelow(folder, e.Path)
		if !isOwn || config.IsAutomatic(filepath.Base(e.Path)) || run.IsSettled(e.Path) {
			continue
		}
		run.Settle(e.Path)

		content, _ := run.ReadBytes(e.Path) // one that cannot be read is named all the same
		run.ReadInPart(e.Path, fmt.Sprintf("%x", sha256.Sum256([]byte(content))))
		run.Report(func(r *finding.Report) {
			r.Notef(finding.WholeFile(e.Path), finding.ValueUnchecked, "the module is not checked with the values in this file").
				Unknown(e.Path).
				Hint("pass it with --var-file, or name it under inputs in .udgen.yaml")
		})
	}
}
