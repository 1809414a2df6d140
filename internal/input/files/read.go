package files

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// Read reads a file of the operating system, or stdin. See [System.Read].
func Read(name string, stdin io.Reader, limit int) (string, error) {
	return System{Stdin: stdin}.Read(name, limit)
}

// Read returns at most one byte more than limit, so that the caller can tell a
// file that is too large without holding an endless one.
func (s System) Read(name string, limit int) (string, error) {
	return s.ReadWithin(name, func(string) int { return limit })
}

// ReadWithin is Read with a limit that depends on how the file starts.
func (s System) ReadWithin(name string, limitFor func(start string) int) (string, error) {
	if content, isReplaced := s.Contents[name]; isReplaced {
		return content, nil
	}

	if name == Stdin {
		if s.Stdin == nil {
			return "", errors.New("there is no standard input, or it has been read already")
		}
		return readWithin(s.Stdin, limitFor)
	}

	file, err := s.open(name)
	if err != nil {
		return "", Cause(err)
	}
	defer func() { _ = file.Close() }()

	return readWithin(file, limitFor)
}

func readWithin(reader io.Reader, limitFor func(start string) int) (string, error) {
	const startSize = 512
	start, err := io.ReadAll(io.LimitReader(reader, startSize))
	if err != nil || len(start) < startSize {
		return string(start), Cause(err)
	}

	rest := io.LimitReader(reader, int64(limitFor(string(start)))+1-startSize)
	content, err := io.ReadAll(io.MultiReader(bytes.NewReader(start), rest))
	return string(content), Cause(err)
}

const (
	pieceSize = 128 << 10
	// pieceOverlap is the longest text that is sure to be whole in some piece.
	pieceOverlap = 128
)

// spareBuffers are reused, since a repository has thousands of files to scan.
var spareBuffers = sync.Pool{New: func() any { return new([pieceSize]byte) }}

// Scan shows a file to look in overlapping pieces, until look returns true. It holds only one piece in memory.
// The pieces are not decoded, which would make the search of a large repository a third slower or more.
func (s System) Scan(name string, look func(piece []byte) bool) error {
	file, err := s.open(name)
	if err != nil {
		return Cause(err)
	}
	defer func() { _ = file.Close() }()

	buffer, _ := spareBuffers.Get().(*[pieceSize]byte)
	defer spareBuffers.Put(buffer)

	return scanPieces(file, buffer[:], look)
}

func scanPieces(reader io.Reader, piece []byte, look func(piece []byte) bool) error {
	kept := 0
	for {
		n, err := io.ReadFull(reader, piece[kept:])
		isLast := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if look(piece[:kept+n]) || isLast {
			return nil
		}
		if err != nil {
			return Cause(err)
		}

		kept = copy(piece, piece[len(piece)-pieceOverlap:])
	}
}
