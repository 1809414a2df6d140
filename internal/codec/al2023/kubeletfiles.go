package al2023

import (
	"cmp"
	"path"
	"slices"

	"github.com/udgen/udgen/internal/codec/archive"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/disk"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/unknown"
)

// readKubeletFiles reads config.json and then the drop-ins by name, as kubelet does. The NodeConfigs' fields are one of those.
func (e editReader) readKubeletFiles() {
	configFile := e.lastFlag("config", archive.KubeletConfig)
	if file, isChanged := e.files[configFile]; isChanged {
		e.readConfigFile(file)
	}
	if file := e.files[archive.KubeletConfig]; configFile != archive.KubeletConfig && file.HasEdits() && !unknown.In(configFile) {
		e.warnOfUnread(file, "--config names another file", "edit that file")
	}

	folder := e.lastFlag("config-dir", "")
	if folder == "" && e.hasKubeletConfig {
		folder = archive.KubeletDropIns
	}
	if folder != archive.KubeletDropIns && !unknown.In(folder) {
		e.warnOfUnreadFolder(folder)
	}
	if folder != "" {
		e.readDropIns(folder)
	}

	if e.checkFolderOf(archive.KubeletConfig) {
		e.HasUnknownFields = true
	}
}

func (e editReader) lastFlag(name, otherwise string) string {
	for _, flag := range slices.Backward(slices.Concat(e.flags, e.Flags)) {
		if flag.Name == name {
			return path.Clean(flag.Value)
		}
	}
	return otherwise
}

func (e editReader) warnOfUnread(file disk.File, why, hint string) {
	e.report.Warnf(file.At, finding.EditIgnored, "kubelet does not read %s: %s", file.Path, why).Hint("%s", hint)
}

func (e editReader) warnOfUnreadFolder(folder string) {
	why := "--config-dir names another folder"
	if folder == "" {
		why = "nodeadm gives it --config-dir only if a NodeConfig has a kubelet.config"
	}

	for _, file := range e.files.In(archive.KubeletDropIns) {
		if file.HasEdits() {
			e.warnOfUnread(file, why, "set the fields in a NodeConfig's spec.kubelet.config")
		}
	}
}

func (e editReader) readConfigFile(file disk.File) {
	if file.IsEmpty() { // that has its finding
		return
	}

	if file.Base == "" && file.Edits[0].Kind == disk.Added {
		e.HasUnknownFields = true // the rules would count on the image's defaults
		if file.Path == archive.KubeletConfig {
			e.report.Warnf(file.At, finding.FileBroken,
				"this replaces all that nodeadm has set in %s, such as the provider ID and the reserved resources", file.Path).
				Hint("set only your own fields, in the kubelet setting or a NodeConfig")
		}
	}
	e.addLayer(&e.Under, e.readKubeletFile(file))
}

func (e editReader) readDropIns(folder string) {
	if own, isChanged := e.files[archive.NodeadmDropIn]; isChanged && (own.IsRemoved || own.IsText()) {
		e.DropsConfig = true
		e.report.Warnf(own.At, finding.FileBroken,
			"this discards the kubelet fields and taints of the NodeConfigs, which are in %s", own.Path).
			Hint("leave that file alone, and give yours another name")
	}

	for _, file := range e.files.In(folder) {
		name := path.Base(file.Path)
		isSetAside := file.Base != "" || !file.HasEdits() // a backup, say

		switch {
		case unknown.In(cmp.Or(path.Ext(name), name)), path.Ext(name) == ".conf" && startsUnknown(name):
			// It is not known whether kubelet reads it, or in which turn.
			e.HasUnknownFields = true
			if !e.report.Unchecked(file.At, name) {
				e.warnOfUnfollowed(file.At, folder)
			}
		case path.Ext(name) != ".conf":
			if !isSetAside {
				e.warnOfUnread(file, "its name does not end in .conf", "rename it")
			}
		case file.Path < archive.NodeadmDropIn:
			e.addLayer(&e.Under, e.readKubeletFile(file))
		default:
			e.addLayer(&e.Over, e.readKubeletFile(file))
		}
	}
}

// addLayer lays one file over the earlier ones.
func (e editReader) addLayer(earlier *family.Layer, later family.Layer) {
	earlier.Config = earlier.Config.Patched(later.Config)
	earlier.Given = append(earlier.Given, later.Config...)
	if later.Taints == nil {
		return
	}

	replaced := family.Inspection{Declared: family.Declared{Taints: earlier.Taints}}
	replaced.ReplaceTaints(e.report, later.Taints, "a later drop-in replaces the list")
	earlier.Taints = later.Taints
	earlier.TaintsAt = later.TaintsAt
}

// readKubeletFile returns what the user's edits set in one file.
func (e editReader) readKubeletFile(file disk.File) family.Layer {
	document := readDocument(e, file)
	if document.isOpen {
		e.HasUnknownFields = true
	}
	if file.Path == archive.NodeadmDropIn && document.hasUnknownStart {
		e.ChangesConfig = true
	}

	var layer family.Layer
	for _, field := range document.fields {
		decoder := kubelet.Decoder{Report: e.report, At: field.at, Strict: true}
		settings := decoder.Decode(field.document())

		if taints := settings.Get(kubelet.RegisterWithTaints); taints != nil {
			layer.TaintsAt = taints.At
			layer.Taints = taintsAtBoot(decoder, &settings)
		}
		layer.Config = layer.Config.With(e.settingsAtBoot(settings)...)
	}

	if archive.IsWrittenByNodeadm(file.Path) && !e.boot.EditsAtEveryBoot {
		e.LostAtReboot = append(e.LostAtReboot, layer.Config...)
	}
	return layer
}

// taintsAtBoot takes the taints out of the settings, with the marker back for what only the node knows.
func taintsAtBoot(decoder kubelet.Decoder, settings *kubelet.Set) []kubelet.Taint {
	value := settings.Get(kubelet.RegisterWithTaints).Value
	read, _ := decoder.TakeTaints(settings)

	taints := []kubelet.Taint{} // never nil, as an empty list counts
	for _, taint := range read {
		taint.Key = disk.AfterParsing(taint.Key)
		taint.Value = disk.AfterParsing(taint.Value)
		taint.Effect = disk.AfterParsing(taint.Effect)
		taints = append(taints, taint)
	}
	if unknown.AtBoot(value.Text) {
		taints = append(taints, kubelet.Taint{Key: unknown.Marker, Effect: unknown.Marker, At: decoder.At})
	}
	return taints
}

// settingsAtBoot gives the marker to each setting whose value only the node knows, and leaves out those whose name does.
func (e editReader) settingsAtBoot(settings kubelet.Set) kubelet.Set {
	var known kubelet.Set
	for _, setting := range settings {
		switch {
		case unknown.AtBoot(disk.AfterParsing(setting.String())):
			e.HasUnknownFields = true
		case unknown.AtBoot(disk.AfterParsing(setting.Value.Inline())):
			known = append(known, setting.KnownAtBoot())
		default:
			known = append(known, setting)
		}
	}
	return known
}
