package al2023

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/codec/archive"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/disk"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/systemd"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// These are the lines of the image's units that the rules need.
const (
	kubeletUnit = "[Service]\nEnvironmentFile=" + archive.EnvironmentFile +
		"\nExecStart=" + archive.KubeletProgram + " $" + archive.FlagsVariable + "\n"
	containerdUnit = "[Service]\nExecStart=/usr/bin/containerd\n"
)

// nodeadmFlags stands for all the flags that nodeadm writes, those of the NodeConfigs too. No user writes it.
const nodeadmFlags = "--\ue004"

// unitFolders are from the weakest to the strongest.
var unitFolders = []string{"/lib/systemd/system", "/usr/lib/systemd/system", "/run/systemd/system", archive.UnitFolder}

func (e editReader) readServices() {
	e.readService("containerd.service", containerdUnit)

	service := e.readService("kubelet.service", kubeletUnit)
	if service.HasUnknownLines {
		e.HasUnknownFields = true
	}

	variables := e.environmentOf(service)
	if !service.HasUnknownLines && len(service.Commands) == 1 {
		e.readCommand(service, variables)
	}
}

// readService lays the user's files over the image's unit.
func (e editReader) readService(unit, fromImage string) systemd.Service {
	var service systemd.Service
	own, isChanged := e.files[archive.UnitFolder+"/"+unit]
	isChanged = isChanged && !own.IsEmpty()
	if !isChanged || !own.IsText() {
		service.Read(e.report, finding.Place{}, fromImage)
	}

	files := e.dropInsOf(unit)
	if isChanged {
		files = slices.Insert(files, 0, own)
		service.ClearedAt = own.At
	}
	for _, file := range files {
		if !e.isFollowed(file) {
			service.HasUnknownLines = true
			continue
		}

		content, at := file.Text()
		if file.Base != "" { // the image's units end in this section
			content, at = "[Install]\n"+content, at.Pin()
		}
		service.Read(e.report, at, content)
	}

	service.Check(e.unitReport(), unit)
	return service
}

// unitReport gives errors only if systemd is sure to read the units as udgen sees them.
func (e editReader) unitReport() *finding.Report {
	if e.boot.MayKeepUnits || e.boot.HasUnknownCode {
		return disk.WithoutErrors(e.report)
	}
	return e.report
}

// dropInsOf lists a unit's drop-ins in the order in which systemd reads them, and warns of the files that it passes over.
func (e editReader) dropInsOf(unit string) []disk.File {
	byName := map[string]disk.File{}
	for _, folder := range unitFolders {
		for _, file := range e.files.In(folder + "/" + unit + ".d") {
			content, _ := file.Text()
			name := path.Base(file.Path)

			switch {
			case file.LacksFolder && !e.hasSetup && !e.boot.HasUnknownCode:
				archive.WarnOfNoFolder(e.report, file)
			case path.Ext(name) == ".conf" || name == unknown.Marker:
				byName[name] = file
			case strings.Contains(content, "[Service]") && !unknown.In(name):
				e.report.Warnf(file.At, finding.EditIgnored, "systemd does not read %s: its name does not end in .conf", file.Path).
					Hint("rename it")
			}
		}
	}

	var files []disk.File
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		files = append(files, byName[name])
	}
	return files
}

// environment is what kubelet's command can take from variables.
type environment struct {
	values map[string]finding.Value
	// isPartial says that a file which udgen cannot read may set more.
	isPartial bool
}

// environmentOf knows that any EnvironmentFile wins over any Environment line.
func (e editReader) environmentOf(service systemd.Service) environment {
	env := environment{values: map[string]finding.Value{}}
	maps.Copy(env.values, service.Environment)

	for _, line := range service.EnvironmentFiles {
		name := strings.TrimPrefix(line.Text, "-")
		file, isWritten := e.files[name]
		content, at := file.Text()

		switch {
		case name == archive.EnvironmentFile:
			maps.Copy(env.values, e.readEnvironmentFile())
		case isWritten && file.IsText():
			maps.Copy(env.values, systemd.Variables(at, content))
		default:
			env.isPartial = true
			e.checkEnvironmentFile(line)
		}
	}

	if line, isSet := service.Environment[archive.FlagsVariable]; isSet && line.Text != env.values[archive.FlagsVariable].Text {
		e.report.Warnf(line.At, finding.EditIgnored,
			"kubelet does not get this %s: the one in %s wins over an Environment line", archive.FlagsVariable, archive.EnvironmentFile).
			Hint("use kubeletFlags, or a NodeConfig's spec.kubelet.flags")
	}
	return env
}

// checkEnvironmentFile is for one whose content is not known. With a dash before its name, it may be missing.
func (e editReader) checkEnvironmentFile(line finding.Value) {
	name := line.Text
	mayExist := name == "/etc/environment" || e.Kubelet().Mentions(path.Base(name)) > 1 || e.boot.HasUnknownCode
	if path.IsAbs(name) && !unknown.In(name) && !mayExist {
		e.report.Warnf(line.At, finding.UnitInvalid, "systemd does not start kubelet unless the image has %s", name).
			Hint("write the file in your user data, or put a - before its name")
	}
}

func (e editReader) readEnvironmentFile() map[string]finding.Value {
	const fromNodeadm = archive.FlagsVariable + "=" + nodeadmFlags // with no line end

	file, isChanged := e.files[archive.EnvironmentFile]
	if !isChanged || file.IsEmpty() { // an empty one has its finding
		return systemd.Variables(finding.Place{}, fromNodeadm)
	}

	content, at := file.Text()
	isFollowed := e.isFollowed(file)
	if isFollowed && file.Base == "" && maySetAnyVariable(content) {
		e.warnOfUnfollowed(file.At, file.Path)
		isFollowed = false
	}
	if !isFollowed {
		e.HasUnknownFields = true
		e.ChangesFlags = true
		return systemd.Variables(finding.Place{}, fromNodeadm)
	}

	if file.Base == "" {
		variables := systemd.Variables(at, content)
		if _, isSet := variables[archive.FlagsVariable]; !isSet {
			variables[archive.FlagsVariable] = finding.Value{At: file.At}
		}
		return variables
	}

	added := text.Line(content, 1)
	switch {
	case strings.TrimSpace(added) == "":
	case !strings.HasPrefix(added, " ") && !startsUnknown(added):
		e.report.Warnf(at, finding.FileBroken, "%s has no final newline, so this text runs into its last flag", file.Path).
			Hint("use kubeletFlags, or a NodeConfig's spec.kubelet.flags")
		_, content, _ = strings.Cut(content, "\n")
		content = "\n" + content
	case e.hasTwoLines():
		e.report.Warnf(at, finding.DependsOnNode,
			"kubelet gets these flags only in some boots: this image writes the two lines of %s in any order", file.Path).
			Hint("use kubeletFlags, or a NodeConfig's spec.kubelet.flags")
	}
	return systemd.Variables(at, fromNodeadm+content)
}

// maySetAnyVariable reports whether a line of an environment file has something unknown in place of a name.
func maySetAnyVariable(content string) bool {
	return slices.ContainsFunc(strings.Split(content, "\n"), func(line string) bool {
		name, _, _ := strings.Cut(line, "=")
		return unknown.In(name) && !strings.HasPrefix(name, "#")
	})
}

// hasTwoLines reports whether nodeadm is known to add the variable with which an old kubelet reads drop-ins.
func (e editReader) hasTwoLines() bool {
	const oneLineFrom, lastMinor = "v20260209", 29
	isOld := (e.Release != "" && e.Release < oneLineFrom) || (e.Minor != 0 && e.Minor <= lastMinor)
	return isOld && e.hasKubeletConfig
}

// readCommand takes the flags that kubelet gets beside nodeadm's.
func (e editReader) readCommand(service systemd.Service, env environment) {
	command := service.Commands[0]
	program, arguments, _ := strings.Cut(strings.TrimLeft(command.Text, "-+!"), " ")
	if program != archive.KubeletProgram {
		e.giveUpOnCommand(command.At)
		return
	}

	// In a unit, ${NAME} is no template's variable if systemd has it.
	arguments = text.ReplaceHoles(arguments, func(written string) string {
		if _, isSet := env.values[strings.Trim(written, "${}")]; isSet || env.isPartial {
			return written
		}
		return text.Hole(written)
	})
	if strings.Contains(arguments, "${"+archive.FlagsVariable+"}") {
		e.unitReport().Errorf(command.At, finding.UnitInvalid,
			"kubelet would not start: with braces, systemd passes all of %s as one argument", archive.FlagsVariable).
			Hint("write it without braces, in a quoted here-document")
		return
	}

	words := e.expand(finding.Value{Text: arguments, At: command.At}, env)
	own := slices.DeleteFunc(slices.Clone(words), func(word kubelet.Word) bool { return word.Text == nodeadmFlags })
	if len(own) < len(words) {
		e.Flags = kubelet.ParseFlags(e.report, own)
		return
	}

	// The place to blame is the first that differs from the image.
	at := command.At
	for _, other := range []finding.Place{env.values[archive.FlagsVariable].At, service.ClearedAt} {
		if at.Source == nil {
			at = other
		}
	}

	mayBeComplete := slices.ContainsFunc(words, func(word kubelet.Word) bool {
		name, _, _ := strings.Cut(word.Text, "=")
		return name == "--kubeconfig" || unknown.In(name)
	})
	if mayBeComplete {
		e.giveUpOnCommand(at)
		return
	}

	r := e.report
	if isInUnit := command.At.Source != nil || len(service.EnvironmentFiles) != 1; isInUnit {
		r = e.unitReport()
	}
	r.Errorf(at, finding.FileBroken, "the node would not join: this drops nodeadm's flags for kubelet, such as --config and --kubeconfig").
		Hint("use kubeletFlags; in a unit, keep $%s, and quote the here-document so that the shell leaves it", archive.FlagsVariable)
}

func (e editReader) giveUpOnCommand(at finding.Place) {
	e.warnOfUnfollowed(at, "kubelet's command line")
	e.HasUnknownFields = true
}

// expand splits kubelet's arguments, and the value of each $NAME among them. Any other use of a variable is not followed.
func (e editReader) expand(arguments finding.Value, env environment) []kubelet.Word {
	var words []kubelet.Word
	for _, word := range e.split(arguments) {
		name, isVariable := strings.CutPrefix(word.Text, "$")
		value, isSet := env.values[name]

		switch start, _, hasVariable := strings.Cut(word.Text, "$"); {
		case isVariable && isSet:
			words = append(words, e.split(value)...)
		case isVariable && text.IsMadeOf(name, "_") && !env.isPartial:
		case hasVariable:
			words = append(words, kubelet.Word{Text: start + unknown.Marker, Raw: start + unknown.Marker, At: word.At})
		default:
			word.Text = kubelet.ExpandSpecifiers(word.Text)
			words = append(words, word)
		}
	}
	return words
}

func (e editReader) split(value finding.Value) []kubelet.Word {
	if strings.Contains(value.Text, `\`) { // which udgen refuses in its own flags, but systemd takes
		return []kubelet.Word{{Text: unknown.Marker, Raw: unknown.Marker, At: value.At}}
	}
	return kubelet.Systemd.Split(e.report, value.At, value.Text)
}
