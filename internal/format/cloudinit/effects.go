package cloudinit

import (
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/unknown"
)

// WrittenFiles lists the files of write_files.
func WrittenFiles(config *tree.Node, at finding.Place) []shell.File {
	var files []shell.File
	for _, item := range config.Get(writeFiles).Items() {
		files = append(files, writtenFile(item, at))
	}
	return files
}

func writtenFile(item *tree.Node, at finding.Place) shell.File {
	content := item.Get("content")
	file := shell.File{Path: item.Get("path").String(), Content: content.String(), At: content.In(item.In(at)).Pin()}

	encoding := item.Get("encoding").String()
	isBase64 := encoding == "b64" || encoding == "base64"
	isPlain := encoding == "" || encoding == "text/plain"
	mayAppend := item.Get("append").Value() == true || item.Get("append").HasHole()

	switch {
	case isBase64 && !content.HasHole():
		file.Content, _ = packing.FromBase64(file.Content)
	case !isPlain || mayAppend:
		file.Content = unknown.Marker
	case content != nil && content.Style == tree.Literal:
		file.At = at.At(int(content.ValueLine)+1, 0)
	}
	return file
}

// CommandScript is the script that cloud-init makes of runcmd or bootcmd, and
// for each of its lines the command that it came from.
func CommandScript(commands *tree.Node) (script string, origins []*tree.Node) {
	var b strings.Builder
	b.WriteString("#!/bin/sh\n")
	origins = []*tree.Node{commands}

	for _, command := range commands.Items() {
		for line := range strings.Lines(commandLine(command) + "\n") {
			b.WriteString(line)
			origins = append(origins, command)
		}
	}
	return b.String(), origins
}

// commandLine is a string as it is, or a list with each of its words quoted.
func commandLine(command *tree.Node) string {
	if !command.Is(tree.List) {
		return command.String()
	}

	words := command.Strings()
	for i, word := range words {
		words[i] = shell.Quote(word)
	}
	return strings.Join(words, " ")
}
