package gitref

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/samber/lo"
)

// blob is a file or a link of a commit.
type blob struct {
	id, path string
	isLink   bool
	// hasCRLF says that git gives the work tree's copy Windows' line ends, so that this one needs them too.
	hasCRLF bool
}

// convertedPaths are the files that git's settings give CRLF in the work tree. One that was only saved so is a change.
func convertedPaths(workTree string) (map[string]bool, error) {
	setting, _ := output(workTree, "config", "--type=bool-or-str", "core.autocrlf") // git fails if that is not set
	listing, err := output(workTree, "ls-files", "--eol", "-z")

	paths := map[string]bool{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		isConverted := setting == "true" || strings.Contains(about, "attr/text")
		paths[path] = isConverted && strings.HasPrefix(about, "i/lf") && strings.Contains(about, "w/crlf")
	}
	return paths, err
}

// blobsOf leaves out submodules, whose files another repository has.
func blobsOf(workTree, commit string) ([]blob, error) {
	const linkMode = "120000"

	listing, err := output(workTree, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}

	converted, err := convertedPaths(workTree)
	if err != nil {
		return nil, err
	}

	var blobs []blob
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && fields[1] == "blob" {
			mode, id := fields[0], fields[2]
			blobs = append(blobs, blob{id: id, path: filepath.FromSlash(path), isLink: mode == linkMode, hasCRLF: converted[path]})
		}
	}
	return blobs, nil
}

// export does not use git archive, which would leave out or rewrite files as the commit's own attributes say.
func (s *Snapshot) export(commit string) error {
	blobs, err := blobsOf(s.workTree, commit)
	if err == nil {
		err = s.writeAll(blobs)
	}
	if err == nil {
		err = os.Mkdir(filepath.Join(s.folder, ".git"), 0o700) // which marks the root of a repository
	}

	if err != nil {
		return refuse("if this is a partial clone, clone it again without --filter", "cannot copy the files of %s: %v", s.Ref, err)
	}
	return nil
}

func (s *Snapshot) writeAll(blobs []blob) error {
	root, err := os.OpenRoot(s.folder) // through which no name and no link can lead out
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // it holds nothing that is not written yet

	command := git(s.workTree, "cat-file", "--batch")
	command.Stdin = strings.NewReader(strings.Join(lo.Map(blobs, func(b blob, _ int) string { return b.id + "\n" }), ""))
	stdout, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}

	objects := bufio.NewReader(stdout)
	for _, b := range blobs {
		if err := b.write(root, objects); err != nil {
			_ = stdout.Close() // which ends git, with an error that adds nothing
			_ = command.Wait()
			return fmt.Errorf("%s: %w", b.path, err)
		}
	}
	return command.Wait()
}

// write takes the next object, which git prints as a line "ID blob SIZE", the content, and a line break.
func (b blob) write(root *os.Root, objects *bufio.Reader) error {
	var size int64
	if _, err := fmt.Fscanf(objects, b.id+" blob %d\n", &size); err != nil {
		return errors.New("git does not have its content")
	}
	if err := root.MkdirAll(filepath.Dir(b.path), 0o700); err != nil {
		return err
	}

	if err := b.create(root, io.LimitReader(objects, size)); err != nil {
		return err
	}
	_, err := objects.Discard(1)
	return err
}

func (b blob) create(root *os.Root, content io.Reader) error {
	if b.isLink || b.hasCRLF {
		whole, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		if b.isLink {
			return root.Symlink(string(whole), b.path)
		}
		content = strings.NewReader(strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(string(whole)))
	}

	file, err := root.Create(b.path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
