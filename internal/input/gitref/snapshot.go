package gitref

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/udgen/udgen/internal/input/files"
)

// Snapshot is the files of a commit, in a temporary folder.
type Snapshot struct {
	Ref string
	// These have no link in their paths.
	workTree, folder string
}

// Take copies a commit of the repository that holds a path. Remove must follow.
func Take(ref, path string) (*Snapshot, error) {
	workTree, err := workTreeOf(nearestFolder(path))
	if err != nil {
		return nil, err
	}
	commit, err := commitOf(workTree, ref)
	if err != nil {
		return nil, err
	}

	folder, err := os.MkdirTemp("", "udgen-")
	if err != nil {
		return nil, err
	}

	system := files.System{}
	s := &Snapshot{Ref: ref, workTree: system.RealPath(workTree), folder: system.RealPath(folder)}
	if err := s.export(commit); err != nil {
		s.Remove()
		return nil, err
	}
	return s, nil
}

// nearestFolder is the path itself, or else the first folder above it that exists.
func nearestFolder(path string) string {
	for !(files.System{}).IsDirectory(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
}

// Remove deletes the copy.
func (s *Snapshot) Remove() { _ = os.RemoveAll(s.folder) } // the system clears what is left of a temporary folder

// Path is where the copy has a path of the work tree. One outside the work tree stays as it is.
// exists is false if the commit lacks the path.
func (s *Snapshot) Path(name string) (_ string, exists bool) {
	below, isInside := relative(s.workTree, name)
	if !isInside {
		return name, true
	}

	copied := filepath.Join(s.folder, below)
	return copied, files.System{}.Exists(copied)
}

// Lend gives the copy today's version of a file that the commit lacks.
func (s *Snapshot) Lend(name string) error {
	below, isInside := relative(s.workTree, name)
	if _, exists := s.Path(name); exists || !isInside {
		return nil
	}

	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(s.folder)
	if err != nil {
		return err
	}
	return errors.Join(root.MkdirAll(filepath.Dir(below), 0o700), root.WriteFile(below, content, 0o600), root.Close())
}

// IsTracked reports whether git's index has a file of the work tree.
func (s *Snapshot) IsTracked(name string, _ int) bool {
	listed, _ := output(s.workTree, "--literal-pathspecs", "ls-files", "--", s.Name(name)) // git refuses a path outside the work tree
	return listed != ""
}

// Holds reports whether a file is one of the copy's.
func (s *Snapshot) Holds(name string) bool {
	_, isInside := relative(s.folder, name)
	return name != "" && isInside
}

// Name is a file's path from the repository's root, whether it is in the work tree or in the copy.
func (s *Snapshot) Name(file string) string {
	for _, root := range []string{s.folder, s.workTree} { // the first may be inside the second
		if below, isInside := relative(root, file); isInside && file != "" {
			return filepath.ToSlash(below)
		}
	}
	return file
}

// Shown names the copy's files in a message as git does, such as main:nodes/web.yaml.
func (s *Snapshot) Shown(message string) string {
	return strings.NewReplacer(s.folder+string(filepath.Separator), s.Ref+":", s.folder, s.Ref).Replace(message)
}

// AsInWorkTree names the copy's files in a message as the same run names those of the work tree, if they are below its directory.
func (s *Snapshot) AsInWorkTree(message string) string {
	here, _ := s.Path(".")
	if !s.Holds(here) {
		return message
	}
	return strings.NewReplacer(here+string(filepath.Separator), "", here, ".").Replace(message)
}

// relative leaves the last step of a name as it is, since a link is a file of the commit too.
func relative(root, name string) (below string, isInside bool) {
	absolute, _ := filepath.Abs(name)
	resolved := filepath.Join(files.System{}.RealPath(filepath.Dir(absolute)), filepath.Base(absolute))
	if (files.System{}).IsDirectory(name) {
		resolved = files.System{}.RealPath(name)
	}

	below, err := filepath.Rel(root, resolved)
	return below, err == nil && filepath.IsLocal(below)
}
