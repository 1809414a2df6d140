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
}

// blobsOf leaves out submodules, whose files another repository has.
func blobsOf(workTree, commit string) ([]blob, error) {
	const linkMode = "120000"

	listing, err := output(workTree, "ls-tree", "-r", "-z", "--full-tree", commit)
	if err != nil {
		return nil, err
	}

	var blobs []blob
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && fields[1] == "blob" {
			blobs = append(blobs, blob{id: fields[2], path: filepath.FromSlash(path), isLink: fields[0] == linkMode})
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
	if b.isLink {
		target, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		return root.Symlink(string(target), b.path)
	}

	file, err := root.Create(b.path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
