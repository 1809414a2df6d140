package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/load"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
)

// readRelease hands a helm_release to the builder of charts, which knows whether it has to do with nodes.
func (rd *sourceReader) readRelease(r *resource) {
	if rd.run.IsExcluded(r.At.Spell("").File) {
		return
	}

	environment := rd.environmentOfManifests()
	environment.Scope += "#" + r.Address
	environment.Name = cmp.Or(environment.Name, r.Address)

	release := load.Release{
		Environment: environment,
		At:          r.At,
		Name:        r.Get("name").String(),
		Namespace:   r.Get("namespace").String(),
		Chart:       rd.localChartOf(r),
		RemoteChart: text.ShowHoles(r.Get("chart").String()),
	}
	addValues(&release, r.Get("values"))
	addSettings(&release, r)

	holdsPool := func(values load.Values) bool { return definesPool(values.Text().String()) }
	rd.hasPools = rd.hasPools || slices.ContainsFunc(release.Values, holdsPool)
	rd.run.AddRelease(release)

	if release.Chart == "" {
		rd.noteKarpenter(r)
	}
}

// noteKarpenter records the version of a release that installs Karpenter.
func (rd *sourceReader) noteKarpenter(r *resource) {
	version := cmp.Or(r.Get("version"), attribute.New("", r.At))
	chart := load.RemoteChart{Repository: r.Get("repository").String(), Name: r.Get("chart").String(), Version: version.String()}

	if installation, isKarpenter := chart.AsKarpenter(version.At); isKarpenter {
		installation.Scope = rd.environment.Scope
		rd.run.AddKarpenters(func() []load.Installation { return []load.Installation{installation} })
	}
}

// localChartOf is "" unless the chart is a folder of the repository. The provider also takes a folder as its repository.
func (rd *sourceReader) localChartOf(r *resource) string {
	system := rd.run.System
	folder := system.Resolve(system.Resolve(rd.folder, cmp.Or(r.Get("repository").String(), ".")), r.Get("chart").String())

	if !system.IsFile(system.Resolve(folder, "Chart.yaml")) || !rd.run.Repository().Holds(folder) {
		return ""
	}
	return folder
}

func addValues(release *load.Release, given *attribute.Value) {
	documents := given.Items()
	if given.IsUnknown() {
		documents = []*attribute.Value{given}
	}

	for _, document := range documents {
		if document.IsUnknown() {
			addUnknown(release, document)
			continue
		}
		release.Values = append(release.Values, load.Values{Settings: manifest.ParseSettings(text.Assemble(document.Piece()))})
	}
}

func addUnknown(release *load.Release, value *attribute.Value) {
	release.Unknown = append(release.Unknown, finding.Value{Text: text.HoleNames(value.Text)[0], At: value.At})
}

// addSettings takes blocks, and the lists that stand for them from version 3 of the provider on.
func addSettings(release *load.Release, r *resource) {
	for _, argument := range []string{"set", "set_list", "set_sensitive"} {
		given := r.Get(argument)
		if given.IsUnknown() {
			addUnknown(release, given)
		}

		for _, item := range given.Blocks() {
			name := item.Get("name")
			if name.IsUnknown() {
				addUnknown(release, name)
			} else if name.HasContent() {
				release.Settings = append(release.Settings, settingOf(item, argument == "set_sensitive"))
			}
		}
	}
}

func settingOf(item *attribute.Value, isSensitive bool) load.Setting {
	value := cmp.Or(item.Get("value"), attribute.New("", item.At))
	setting := load.Setting{Name: item.Get("name").Text, Value: value.Text, IsString: item.Get("type").String() == "string", At: value.At}

	switch {
	case isSensitive: // so that no finding can show it
		setting.Value = text.DistinctHole("${a sensitive value}", value.Digest())
	case value.Is(attribute.List):
		setting.Value = listOf(value)
	}
	return setting
}

// listOf writes a list as --set takes it.
func listOf(list *attribute.Value) string {
	items := lo.Map(list.Items(), func(item *attribute.Value, _ int) string { return item.Text })
	return "{" + strings.Join(items, ",") + "}"
}
