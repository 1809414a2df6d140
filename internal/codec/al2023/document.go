package al2023

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/codec/archive"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/disk"
	"github.com/udgen/udgen/internal/format/jq"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/format/tree"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// document is a KubeletConfiguration as the user's edits leave it. It lacks what nodeadm has put there.
type document struct {
	editReader
	file   disk.File
	fields []field
	// isOpen says that a change which is not followed may have set any field.
	isOpen bool
	// hasUnknownStart says that such a change may also have removed or replaced what nodeadm has put there.
	hasUnknownStart bool
}

// field is a value that one command has set. Its lines count from at.
type field struct {
	path  []string
	value *tree.Node
	at    finding.Place
}

// document has the field alone.
func (f field) document() *tree.Node {
	root := tree.NewMap()
	last := len(f.path) - 1
	root.Table(f.path[:last]...).Set(f.path[last], f.value.Clone())
	return root
}

func readDocument(e editReader, file disk.File) document {
	d := document{editReader: e, file: file}
	edits := file.Edits

	// Nothing that came before a change that is not followed is sure to be there.
	for i, edit := range slices.Backward(edits) {
		if _, isLiteral := assignmentsOf(edit); edit.Kind != disk.Added && !isLiteral {
			d.report.Unchecked(edit.At, edit.Text)
			d.giveUp(edit.At)
			edits = edits[i+1:]
			break
		}
	}
	isBaseKnown := file.Base == "" || (file.Base == file.Path && archive.IsWrittenByNodeadm(file.Path))
	if !d.isOpen && !isBaseKnown {
		d.giveUp(file.At)
	}
	d.hasUnknownStart = d.isOpen

	if !d.isOpen && file.Base == "" {
		length := 0
		for length < len(edits) && edits[length].Kind == disk.Added {
			length++
		}
		d.readText(disk.Content{Edits: edits[:length]})
		edits = edits[length:]
	}

	for _, edit := range edits {
		d.apply(edit)
	}
	return d
}

func (d *document) giveUp(at finding.Place) {
	d.isOpen = true
	d.warnOfUnfollowed(at, d.file.Path)
}

func assignmentsOf(edit disk.Edit) ([]jq.Assignment, bool) {
	if edit.Kind != disk.Filtered {
		return nil, false
	}

	variables := maps.Clone(edit.Variables)
	for name, value := range variables {
		variables[name] = disk.ForParsing(value)
	}
	return jq.Parse(disk.ForParsing(edit.Text), variables)
}

// readText reads a file that is written whole.
func (d *document) readText(content disk.Content) {
	source, at := content.Text()
	if content.IsEmpty() {
		at = d.file.At
	}

	// Kubelet reads its main file again, less strictly, if a key comes twice.
	dialect := tree.Dialect{YAML11: true, LastKeyWins: path.Ext(d.file.Path) != ".conf"}
	asKubelet := d.report.Within(finding.Context{Prefix: "in " + d.file.Path + ", "})
	roots, isValid := tree.ParseYAML(asKubelet, at, disk.ForParsing(source), dialect)
	if !isValid {
		return
	}
	if len(roots) > 1 {
		d.report.Warnf(roots[1].In(at), finding.EditIgnored, "kubelet reads only the first YAML document of %s", d.file.Path).
			Hint("join the documents, or give each a file")
	}

	root := tree.NewMap()
	if len(roots) > 0 {
		root = roots[0].AsMap()
	}
	root.ReportGaps(d.report, at)
	if unknown.AtBoot(disk.AfterParsing(strings.Join(tree.Keys(root), ""))) {
		d.giveUp(d.file.At)
	}

	if !d.checkHeader(root, at) {
		return
	}
	for _, entry := range root.Entries() {
		if entry.HasUnknownKey() {
			d.isOpen = true
		} else if entry.Key != "apiVersion" && entry.Key != "kind" {
			d.fields = append(d.fields, field{path: []string{entry.Key}, value: entry, at: at})
		}
	}
}

// checkHeader reports whether the file may be a KubeletConfiguration. In a NodeConfig, nodeadm fills these two in.
func (d *document) checkHeader(root *tree.Node, at finding.Place) bool {
	for _, header := range [][2]string{{"apiVersion", kubelet.APIVersion}, {"kind", kubelet.Kind}} {
		key, wanted := header[0], header[1]
		value := root.Get(key)
		if d.isSetByJq(key) {
			continue
		}
		if value.String() == wanted || d.report.Unchecked(value.In(at), value.String()) || (value == nil && !root.Lacks(key)) {
			continue
		}

		d.report.Errorf(value.In(at), finding.KubeletInvalid, "kubelet would not start: the %s of %s must be %s", key, d.file.Path, wanted).
			Hint("start the file with apiVersion: %s and kind: %s", kubelet.APIVersion, kubelet.Kind)
		return false
	}
	return true
}

func (d *document) isSetByJq(key string) bool {
	return slices.ContainsFunc(d.file.Edits, func(edit disk.Edit) bool {
		assignments, _ := assignmentsOf(edit)
		return slices.ContainsFunc(assignments, func(a jq.Assignment) bool { return a.Path[0] == key && !a.Value.IsEmpty() })
	})
}

func (d *document) apply(edit disk.Edit) {
	if edit.Kind == disk.Added {
		d.checkAdded(edit)
	}

	assignments, _ := assignmentsOf(edit)
	for _, assignment := range assignments {
		d.assign(assignment, edit.At.Pin())
	}
}

// checkAdded is for text at the end of what nodeadm or jq has written, or of what is not known.
func (d *document) checkAdded(edit disk.Edit) {
	known := strings.ReplaceAll(text.WithoutHoles(edit.Text), unknown.Marker, "")
	if strings.TrimSpace(known) == "" || d.isOpen {
		d.report.Unchecked(edit.At, edit.Text)
		return
	}

	d.report.Errorf(edit.At, finding.FileBroken, "kubelet would not start: this adds text after the end of the JSON in %s", d.file.Path).
		Hint("set the fields in the kubelet setting, or in a NodeConfig")
}

// nodeadmFields are the fields of config.json that have a value before any edit. Source: amazon-eks-ami, v20251001 and v20260724.
var nodeadmFields = strings.Fields(`address apiVersion authentication authorization cgroupDriver cgroupRoot clusterDNS clusterDomain
	containerRuntimeEndpoint evictionHard featureGates hairpinMode imageServiceEndpoint kind kubeAPIBurst kubeAPIQPS kubeReserved
	kubeReservedCgroup logging maxPods protectKernelDefaults providerID readOnlyPort serializeImagePulls serverTLSBootstrap
	shutdownGracePeriod shutdownGracePeriodCriticalPods systemReservedCgroup tlsCipherSuites`)

// mayHaveUnseen reports whether a field may have a value that no edit has given it.
func (d *document) mayHaveUnseen(name string) bool {
	if d.file.Base == archive.KubeletConfig && !d.isOpen {
		return slices.Contains(nodeadmFields, name)
	}
	return d.isOpen || d.file.Base != ""
}

func (d *document) assign(assignment jq.Assignment, at finding.Place) {
	keys, value := assignment.Path, assignment.Value
	earlier := d.take(keys)

	switch {
	case value.IsEmpty() && d.mayHaveUnseen(keys[0]): // the rules count on the image's value, and know no other default
		d.giveUp(at)
		return
	case value.IsEmpty():
		return
	case isStringFromNode(value) && takesNoString(keys):
		d.report.Errorf(at, finding.KubeletInvalid,
			"the kubelet field %s cannot be a string: kubelet would not start", strings.Join(keys, ".")).
			Hint("pass the value with --argjson, not --arg, and put no quotes around it")
	case assignment.Adds && earlier.Is(tree.List) && value.Is(tree.List):
		value = tree.NewList(slices.Concat(earlier.Items(), value.Items())...)
	case assignment.Adds && (earlier != nil || d.mayHaveUnseen(keys[0])):
		d.giveUp(at)
		value = &tree.Node{Kind: tree.String, Style: tree.Plain, Text: disk.ForParsing(unknown.Marker)}
	case len(keys) == 1 && d.file.Base == archive.KubeletConfig:
		kubelet.CheckWholeMap(d.report, at, keys[0], value)
	}
	d.fields = append(d.fields, field{path: keys, value: value, at: at})
}

// isStringFromNode is true of a value whose text only the node knows, but not its type.
func isStringFromNode(value *tree.Node) bool {
	return value.Is(tree.String) && !value.HasUnknownKind() && unknown.AtBoot(disk.AfterParsing(value.Text))
}

func takesNoString(keys []string) bool {
	field, isField := kubelet.Lookup(strings.Join(keys, "."))
	return isField && slices.Contains([]kubelet.Type{kubelet.Bool, kubelet.Int32, kubelet.Int64}, field.Type)
}

// take removes all that earlier edits have set at a path or below it. It returns the value at the path, or nil.
func (d *document) take(keys []string) (earlier *tree.Node) {
	isPrefix := func(short, long []string) bool {
		return len(short) <= len(long) && slices.Equal(short, long[:len(short)])
	}

	var kept []field
	for _, f := range d.fields {
		switch {
		case slices.Equal(f.path, keys):
			earlier = f.value
		case isPrefix(keys, f.path):
		case isPrefix(f.path, keys):
			below := keys[len(f.path):]
			if found := f.value.Get(below...); found != nil {
				earlier = found
				f.value = f.value.Clone()
				f.value.Delete(below...)
			}
			kept = append(kept, f)
		default:
			kept = append(kept, f)
		}
	}

	d.fields = kept
	return earlier
}
