package config

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/terraform/lang"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/text"
)

// summary is what a search of a folder's text shows.
type summary struct {
	hasMark bool
	// calls may have too many, such as those in comments.
	calls []string
}

type survey struct {
	*Reader
	summaries map[string]*summary // by the folder's path
	outside   map[string]*summary // by the folder's identity
	// signs are the words without which a file's summary is empty.
	signs *wordSet
}

func (rd *Reader) newSurvey() survey {
	const startOfLocalPath, startOfUTF16, startOfBigEndianUTF16 = `".`, "\xff\xfe", "\xfe\xff"
	signs := newWordSet(slices.Concat(rd.Marks, []string{startOfLocalPath, startOfUTF16, startOfBigEndianUTF16}))
	return survey{Reader: rd, summaries: map[string]*summary{}, outside: map[string]*summary{}, signs: signs}
}

var localSource = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^source"?\s*[=:]\s*"(\.[^"\n]*)"`) })

func (s survey) scan(sources []string) {
	for i, ofFile := range parallel.Map(sources, s.scanFile) {
		path := filepath.Dir(sources[i])
		if s.summaries[path] == nil {
			s.summaries[path] = &summary{}
		}

		s.summaries[path].hasMark = s.summaries[path].hasMark || ofFile.hasMark
		s.summaries[path].calls = append(s.summaries[path].calls, ofFile.calls...)
	}
}

// isWorthReading is a first look, which keeps no copy of the file.
func (s survey) isWorthReading(name string) (isWorth bool) {
	if _, isReplaced := s.Repository.Contents[name]; isReplaced {
		return true
	}

	seen := 0
	_ = s.Repository.Scan(name, func(piece []byte) (isDone bool) { // parse reports the error, if the folder matters
		seen += len(piece)
		isWorth = s.signs.isIn(piece) || seen > lang.MaxFile
		return isWorth
	})
	return isWorth
}

func (s survey) scanFile(name string) summary {
	if !s.isWorthReading(name) {
		return summary{}
	}

	content, _ := s.Repository.Read(name, lang.MaxFile)
	content = text.Decode(content)

	found := summary{hasMark: slices.ContainsFunc(s.Marks, func(mark string) bool { return strings.Contains(content, mark) })}
	for {
		start := strings.Index(content, "source")
		if start < 0 {
			return found
		}

		if match := localSource().FindStringSubmatch(content[start:]); match != nil {
			found.calls = append(found.calls, s.Repository.Resolve(filepath.Dir(name), match[1]))
		}
		content = content[start+len("source"):]
	}
}

func (s survey) leadsToMark(path string, seen map[*summary]bool) bool {
	if s.summaries[path] == nil {
		s.summaries[path] = s.scanOutside(path)
	}

	here := s.summaries[path]
	if seen[here] {
		return false
	}
	seen[here] = true

	return here.hasMark || slices.ContainsFunc(here.calls, func(called string) bool { return s.leadsToMark(called, seen) })
}

// scanOutside is for a folder that is called, but is not among those that were given.
func (s survey) scanOutside(path string) *summary {
	identity := s.Repository.RealPath(path) // or a link to its own folder would lead on for ever
	if s.outside[identity] != nil {
		return s.outside[identity]
	}

	var sources []string
	if s.Repository.Holds(path) {
		sources = s.sourcesIn(path)
	}

	// A module that cannot be read is worth a word if its name is that of nodes.
	found := &summary{hasMark: len(sources) == 0 && SuggestsNodes(filepath.Base(path))}
	s.summaries[path] = found
	s.outside[identity] = found

	s.scan(lo.Filter(sources, func(name string, _ int) bool { return s.Repository.Holds(name) && s.Repository.IsFile(name) }))
	return found
}

var nameOfNodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\beks\b|eks_|_eks|node|worker|karpenter`) })

// SuggestsNodes reports whether a name is that of something which may well make EKS nodes.
func SuggestsNodes(name string) bool { return nameOfNodes().MatchString(name) }

// wordSet finds any of some words, each of two bytes or more, in one pass. A search for each would take several times as long.
type wordSet struct {
	words   []string
	isStart [256][256]bool
}

func newWordSet(words []string) *wordSet {
	set := &wordSet{words: words}
	for _, word := range words {
		set.isStart[word[0]][word[1]] = true
	}
	return set
}

func (set *wordSet) isIn(content []byte) bool {
	for i := range len(content) - 1 {
		if !set.isStart[content[i]][content[i+1]] {
			continue
		}

		for _, word := range set.words {
			if word[0] == content[i] && string(content[i:min(i+len(word), len(content))]) == word {
				return true
			}
		}
	}
	return false
}
