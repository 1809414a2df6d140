package archive

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/disk"
	"github.com/udgen/udgen/internal/format/nodeconfig"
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
func (b Boot) DropIns(r *finding.Report, parts []*Part, release string) []*nodeconfig.Config {
	mentioning, found := lo.Find(parts, func(p *Part) bool { return strings.Contains(p.Body, dropInDirectory) })
	if !found {
		return nil
	}

	if !readsDropIns(release) {
		r.Warnf(mentioning.BodyAt, finding.PartIgnored, "the image %s does not read %s", release, dropInDirectory).
			Hint("give the NodeConfig as user data, or pin %s or later", dropInsFrom)
		return nil
	}

	inAnyOutcome := disk.Files{}
	for _, files := range b.Outcomes {
		for _, file := range files.In(dropInDirectory) {
			inAnyOutcome[file.Path] = file
		}
	}
	if len(inAnyOutcome) == 0 {
		noteUnreadDropIn(r, mentioning.BodyAt)
	}

	var configs []*nodeconfig.Config
	for _, file := range inAnyOutcome.In(dropInDirectory) {
		if config := b.readDropIn(r, file, release); config != nil {
			configs = append(configs, config)
		}
	}
	return configs
}

// readsDropIns takes an image that is not pinned for a recent one.
func readsDropIns(release string) bool { return release == "" || release >= dropInsFrom }

// hasDropInName reports whether nodeadm reads a path. It does not look into folders.
func hasDropInName(name string) bool {
	return path.Dir(name) == dropInDirectory && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

func (b Boot) readDropIn(r *finding.Report, file disk.File, release string) *nodeconfig.Config {
	content, at := file.Text()
	isInAllOutcomes := lo.EveryBy(b.Outcomes, func(files disk.Files) bool {
		other, _ := files[file.Path].Text()
		return other == content && files[file.Path].IsText()
	})
	if !isInAllOutcomes || unknown.AtBoot(file.Path+content) {
		noteUnreadDropIn(r, file.At)
		if file.IsText() && hasDropInName(file.Path) && !file.IsEmpty() { // it can be checked by itself all the same
			nodeconfig.Read(disk.WithoutErrors(disk.Parsing(r)), at, disk.ForParsing(text.ReplaceHoles(content, asUnknown)), release)
		}
		return nil
	}

	if file.IsEmpty() {
		return nil
	}
	if !hasDropInName(file.Path) {
		if !r.Unchecked(at, cmp.Or(path.Ext(file.Path), path.Base(file.Path))) {
			r.Warnf(at, finding.NodeConfigLost, "nodeadm skips %s", file.Path).
				Hint("put it directly in %s, and end its name in .yaml, .yml or .json", dropInDirectory)
		}
		return nil
	}

	if text.IsOnlyHoles(content) {
		r.Unchecked(at, content)
		return nil
	}
	if family.KindOf(content) == family.KindMIME {
		r.Warnf(at, finding.PartUnchecked, "nodeadm reads the MIME archive in %s, and udgen does not check it", file.Path).
			Hint("write each NodeConfig as a file of its own")
		return nil
	}
	return nodeconfig.Read(r, at, content, release)
}

func asUnknown(string) string { return unknown.Marker }

// afterNodeadmRun is the files once nodeadm has read its directory. A NodeConfig there makes it write its own files again.
// Those in changedLater are changed after that.
func (c scriptCheck) afterNodeadmRun(r *finding.Report, files disk.Files, changedLater []string) disk.Files {
	isRead := func(file disk.File) bool { return hasDropInName(file.Path) && !file.IsEmpty() }
	dropIn, hasDropIn := lo.Find(files.In(dropInDirectory), isRead)
	if !hasDropIn || !c.family.HasNodeadm || !readsDropIns(c.release) {
		return files
	}

	files = maps.Clone(files)
	for _, name := range slices.Sorted(maps.Keys(nodeadmFiles)) {
		if slices.Contains(changedLater, name) {
			continue
		}

		if file := files[name]; file.HasEdits() {
			r.Warnf(file.At, finding.EditIgnored,
				"this change is undone before kubelet starts: from %s, a file in %s makes nodeadm write %s again",
				dropInsFrom, dropInDirectory, name).
				See(dropIn.At, "that file").
				Hint("%s", nodeadmFiles[name])
		}
		delete(files, name)
	}
	return files
}

func noteUnreadDropIn(r *finding.Report, at finding.Place) {
	r.Notef(at, finding.PartUnchecked, "a file in %s is merged over the user data, and its content is known only at boot", dropInDirectory).
		Hint("taints set there replace the generated ones")
}
