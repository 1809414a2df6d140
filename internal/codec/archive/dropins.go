package archive

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/nodeconfig"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

const (
	// dropInDirectory holds NodeConfigs that nodeadm lays over the user data after the scripts have run.
	dropInDirectory = "/etc/eks/nodeadm.d"
	// dropInsFrom is the first release of AL2023 whose nodeadm reads dropInDirectory.
	dropInsFrom = "v20251023"
)

// DropIns reads the NodeConfigs that the parts are sure to leave in nodeadm's
// directory, in nodeadm's order, and notes those that it cannot read.
func DropIns(r *finding.Report, parts []*Part, release string) []*nodeconfig.Config {
	mentioning, found := lo.Find(parts, func(p *Part) bool { return strings.Contains(p.Body, dropInDirectory) })
	if !found {
		return nil
	}

	if release != "" && release < dropInsFrom {
		r.Warnf(mentioning.BodyAt, finding.PartIgnored, "the image %s does not read %s", release, dropInDirectory).
			Hint("give the NodeConfig as user data, or pin %s or later", dropInsFrom)
		return nil
	}

	dropIns := lo.Filter(writtenFiles(parts), func(file shell.File, _ int) bool { return path.Dir(file.Path) == dropInDirectory })
	slices.SortStableFunc(dropIns, func(a, b shell.File) int { return strings.Compare(a.Path, b.Path) })
	if len(dropIns) == 0 {
		noteUnreadDropIn(r, mentioning.BodyAt)
	}

	var configs []*nodeconfig.Config
	for _, file := range dropIns {
		if config := readDropIn(r, parts, file); config != nil {
			configs = append(configs, config)
		}
	}
	return configs
}

func readDropIn(r *finding.Report, parts []*Part, file shell.File) *nodeconfig.Config {
	// Another command that names the file may edit it.
	mentions := lo.SumBy(parts, func(p *Part) int { return strings.Count(p.Body, path.Base(file.Path)) })
	isCertain := !file.Conditional && mentions <= 1 && !unknown.AtBoot(file.Path+file.Content)
	if !isCertain {
		noteUnreadDropIn(r, file.At)
		return nil
	}

	if !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file.Path)) {
		if !r.Unchecked(file.At, cmp.Or(path.Ext(file.Path), path.Base(file.Path))) {
			r.Warnf(file.At, finding.NodeConfigLost, "nodeadm skips %s", file.Path).Hint("end its name in .yaml, .yml or .json")
		}
		return nil
	}

	if text.IsOnlyHoles(file.Content) {
		r.Unchecked(file.At, file.Content)
		return nil
	}
	return nodeconfig.Read(r, file.At, file.Content)
}

func noteUnreadDropIn(r *finding.Report, at finding.Place) {
	r.Notef(at, finding.PartUnchecked, "a file in %s is merged over the user data, and its content is known only at boot", dropInDirectory).
		Hint("taints set there replace the generated ones")
}
