package config

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/udgen/udgen/internal/input/terraform/lang"
	"github.com/udgen/udgen/internal/text"
)

var (
	errOutside     = errors.New("it leads out of the repository")
	errNoFile      = errors.New("it is not a regular file")
	errTooLarge    = errors.New("it is over the limit for one file")
	errManyChoices = errors.New("it has too many pairs of braces")
)

func (rd *Reader) readFile(name string) (string, error) {
	switch {
	case !rd.Repository.Holds(name) && !slices.Contains(rd.VarFiles, name):
		return "", errOutside
	case !rd.Repository.Exists(name):
		return "", fs.ErrNotExist
	case !rd.Repository.IsFile(name):
		return "", errNoFile
	default:
		return rd.Repository.Read(name, lang.MaxFile)
	}
}

// filesOfRoot resolves paths as Terraform does when it runs in the root module's folder.
type filesOfRoot struct{ *Configuration }

// Read leaves the bytes as they are, since the node gets a script's CRLF too.
func (f filesOfRoot) Read(relative string) (*text.Traced, error) {
	name := f.Repository.Resolve(f.root.path, relative)
	if f.texts[name] != nil {
		return f.texts[name], nil
	}

	f.evaluator.SpendOnFiles(1)
	content, err := f.readFile(name)
	if err != nil {
		return nil, err
	}
	if len(content) > lang.MaxFile {
		f.evaluator.SpendOnFiles(len(content) >> 10)
		return nil, errTooLarge
	}

	f.texts[name] = text.File(name, content)
	return f.texts[name], nil
}

func (f filesOfRoot) Match(folder, pattern string) ([]string, error) {
	// Each pair of braces multiplies the searches.
	const mostBraces = 8
	if strings.Count(pattern, "{") > mostBraces {
		return nil, errManyChoices
	}

	fixed, rest := doublestar.SplitPattern(path.Clean(pattern))
	start := f.Repository.Resolve(f.Repository.Resolve(f.root.path, folder), fixed)
	if !f.Repository.Holds(start) {
		return nil, errOutside
	}

	names, err := f.Repository.Match(start, rest)
	f.evaluator.SpendOnFiles(len(names))

	for i, name := range names {
		names[i] = path.Join(fixed, name)
	}
	slices.Sort(names)
	return names, err
}
