package helm

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/input/tool"
)

// deepest bounds how far charts lie inside charts, which also ends a cycle of dependencies.
const deepest = 8

var errTooDeep = errors.New("its dependencies are nested more than 8 deep, or depend on each other")

func isTooDeep(inChart string) bool { return strings.Count("/"+inChart, "/charts/") > deepest }

// unpack puts an archive's files in its place, so that they get the same scrutiny as the chart's own.
func (c *chart) unpack(inChart, name, archive string) {
	if isTooDeep(inChart) {
		c.err = errTooDeep
		return
	}

	if err := c.addMembers(path.Dir(inChart), name, archive); err != nil {
		c.err = fmt.Errorf("%s cannot be unpacked: %w", name, err)
	}
}

func (c *chart) addMembers(folder, name, archive string) error {
	unzipped, err := gzip.NewReader(strings.NewReader(archive))
	if err != nil {
		return err
	}

	members := tar.NewReader(io.LimitReader(unzipped, tool.InputLimit))
	for c.err == nil {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}

		member := path.Clean(header.Name)
		if header.Typeflag != tar.TypeReg || !fs.ValidPath(member) {
			continue
		}

		content, err := io.ReadAll(io.LimitReader(members, tool.InputLimit+1))
		if err != nil {
			return err
		}
		c.add(path.Join(folder, member), name+"/"+member, string(content))
	}
	return nil
}

// addDependencies does what helm dependency build would, as far as that needs no network.
func (c *chart) addDependencies(run *load.Run) {
	isDone := map[string]bool{}
	for c.err == nil {
		prefixes := slices.DeleteFunc(c.prefixes(), func(prefix string) bool { return isDone[prefix] })
		if len(prefixes) == 0 {
			return
		}

		for _, prefix := range prefixes {
			isDone[prefix] = true
			c.addDependenciesOf(run, prefix)
		}
	}
}

// prefixes start the paths of the chart itself, and of each chart inside it.
func (c *chart) prefixes() []string {
	var prefixes []string
	for _, inChart := range c.paths() {
		prefix, base := path.Split(inChart)
		if isChart := prefix == "" || path.Base(path.Dir(path.Clean(prefix))) == "charts"; isChart && base == metadataFile {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

func (c *chart) addDependenciesOf(run *load.Run, prefix string) {
	listing := c.files[prefix+metadataFile].settings()
	if requirements := c.files[prefix+"requirements.yaml"]; requirements != nil {
		listing = requirements.settings()
	}

	for i, dependency := range listing.Root.Get("dependencies").Items() {
		name := dependency.Get("name").String()
		if c.err != nil || c.hasDependency(prefix, name) {
			continue
		}

		below := prefix + "charts/dependency-" + strconv.Itoa(i) + "/"
		switch folder := localFolderOf(run, listing, dependency); {
		case isTooDeep(below):
			c.err = errTooDeep
		case folder != "":
			c.local = append(c.local, folder)
			c.addFolder(run, folder, below)
		default:
			c.missing = append(c.missing, finding.Value{Text: name, At: listing.At(dependency)})
			c.add(below+metadataFile, listing.Name, emptyChart(name))
		}
	}
}

func (c *chart) hasDependency(prefix, name string) bool {
	return slices.ContainsFunc(c.prefixes(), func(other string) bool {
		isChild := path.Dir(path.Clean(other)) == prefix+"charts"
		return isChild && c.files[other+metadataFile].settings().Root.Get("name").String() == name
	})
}

// localFolderOf is "" unless a dependency is a chart in the repository.
func localFolderOf(run *load.Run, listing manifest.Settings, dependency *tree.Node) string {
	relative, isLocal := strings.CutPrefix(dependency.Get("repository").String(), "file://")
	if !isLocal {
		return ""
	}

	folder := run.System.Resolve(filepath.Dir(listing.Name), relative)
	if !run.Repository().Holds(folder) || !run.System.IsFile(run.System.Resolve(folder, metadataFile)) {
		return ""
	}
	return folder
}

// emptyChart stands in for a dependency, without which helm would render nothing at all.
func emptyChart(name string) string {
	return "apiVersion: v2\nversion: 0.0.0\nname: " + manifest.AsJSON(tree.NewString(name)) + "\n"
}
