package helm

import (
	"cmp"
	"strings"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/input/argocd"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// application is an Application of Argo CD's, or the template of an ApplicationSet.
type application struct {
	*manifest.Document
	run *load.Run
}

func releasesOfApplication(run *load.Run, d *manifest.Document) []load.Release {
	a := application{Document: d, run: run}

	var releases []load.Release
	for _, source := range argocd.Sources(d) {
		if chart := chartAt(run, d, source.Get("path")); chart != "" || source.Get("helm") != nil {
			releases = append(releases, a.releaseOf(source, chart))
		}
	}
	return releases
}

func (a application) releaseOf(source *tree.Node, chart string) load.Release {
	options := source.Get("helm")

	release := installedBy(a.run, a.Document)
	release.Name = cmp.Or(options.Get("releaseName").String(), release.Name)
	release.Namespace = argocd.Spec(a.Document).Get("destination", "namespace").String()
	release.IsGenerated = argocd.IsSet(a.Document)
	release.Chart = chart
	release.RemoteChart = cmp.Or(source.Get("chart"), source.Get("path")).String()

	mayBeMissing, _ := tree.ParseBool(options.Get("ignoreMissingValueFiles").String())
	for _, name := range options.Get("valueFiles").Items() {
		a.addValueFile(&release, name, mayBeMissing)
	}
	a.addInlineValues(&release, options)

	for _, parameter := range options.Get("parameters").Items() {
		a.addParameter(&release, parameter)
	}
	for _, parameter := range options.Get("fileParameters").Items() {
		a.addUnknown(&release, "the file for "+parameter.Get("name").String(), parameter)
	}
	return release
}

func (a application) addUnknown(release *load.Release, name string, at *tree.Node) {
	release.Unknown = append(release.Unknown, finding.Value{Text: name, At: a.File.At(at)})
}

// addValueFile takes a path from the chart, one from the repository's root, or $NAME/path from the root of another source.
func (a application) addValueFile(release *load.Release, name *tree.Node, mayBeMissing bool) {
	path := name.String()
	if strings.HasPrefix(path, "$") {
		_, below, _ := strings.Cut(path, "/")
		path = "/" + below
	}

	var resolved string
	if strings.HasPrefix(path, "/") {
		resolved, _ = a.run.FromRoot(a.File.Name, path)
	} else if release.Chart != "" {
		resolved = a.run.System.Resolve(release.Chart, path)
	}

	isElsewhere := strings.Contains(path, "://") || strings.Contains(path, "{{") || manifest.HasVariable(path)
	switch {
	case resolved != "" && a.run.System.Exists(resolved):
		release.Values = append(release.Values, load.Values{Path: resolved})
	case mayBeMissing && !isElsewhere:
	case isElsewhere || strings.HasPrefix(name.String(), "$"): // whose source may be another repository
		a.addUnknown(release, name.String(), name)
	default:
		release.Missing = append(release.Missing, finding.Value{Text: name.String(), At: a.File.At(name)})
	}
}

// addInlineValues follows Argo CD, for which valuesObject replaces values.
func (a application) addInlineValues(release *load.Release, options *tree.Node) {
	var values manifest.Settings
	switch object, written := options.Get("valuesObject"), options.Get("values"); {
	case !object.IsEmpty():
		values = manifest.Settings{File: a.File, Root: object}
	case written.String() != "":
		values = manifest.ParseSettings(a.File.Wrap("", written, ""))
	default:
		return
	}
	release.Values = append(release.Values, load.Values{Settings: values})
}

func (a application) addParameter(release *load.Release, parameter *tree.Node) {
	name, value := parameter.Get("name").String(), parameter.Get("value").String()
	if strings.Contains(value, "{{") { // an ApplicationSet's parameter
		value = text.Hole("${" + finding.ChartValues + "." + name + "}")
	}

	// Argo CD keeps a comma from ending the value, except in a list.
	if isList := strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}"); !isList {
		value = strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
	}

	isString, _ := tree.ParseBool(parameter.Get("forceString").String())
	at := a.File.At(cmp.Or(parameter.Get("value"), parameter))
	release.Settings = append(release.Settings, load.Setting{Name: name, Value: value, IsString: isString, At: at})
}
