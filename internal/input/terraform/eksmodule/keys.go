package eksmodule

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/text"
)

//go:embed data/keys.txt
var keysFile string

// level is a group, or an object inside one, in some major version.
type level struct {
	form  form
	major int
	// path is "." for the group itself.
	path string
}

var keysOfLevels = sync.OnceValue(func() map[level][]string {
	forms := map[string]form{"managed": managed, "self-managed": selfManaged}

	all := map[level][]string{}
	for line := range strings.Lines(keysFile) {
		if strings.HasPrefix(line, "#") {
			continue
		}

		words := strings.Fields(line)
		for written := range strings.SplitSeq(words[1], ",") {
			major, _ := strconv.Atoi(written)
			at := level{form: forms[words[0]], major: major, path: words[2]}
			all[at] = append(all[at], words[3:]...)
		}
	}
	return all
})

// keysAt is nil for a level whose keys are the user's own, or are not listed.
func (b *builder) keysAt(path string) []string {
	return keysOfLevels()[level{form: b.form, major: min(b.call.version.major, newest.major), path: path}]
}

// reads reports whether this version looks at a key of a group.
func (b *builder) reads(key string) bool {
	if strings.HasPrefix(key, "cloudinit_") && b.isBefore(20, 5) {
		return false
	}

	// A submodule's arguments are Terraform's to refuse.
	if b.call.form != root {
		return !b.inputs.IsUnknown()
	}
	return slices.Contains(b.keysAt("."), key)
}

func (b *builder) checkKeys() {
	for _, given := range slices.Concat(b.defaults.Entries(), b.inputs.Entries()) {
		switch {
		case b.reads(given.Key):
			b.checkBelow(given, given.Key)
		case given.HasContent() && !text.HasHole(given.Key):
			b.dropped(given, "as version "+b.versionName()+" has no such key for "+b.formName()).Hint("%s", b.insteadOf(given.Key))
		}
	}
}

// mapsOfObjects are the inputs whose own keys are the user's names for their items.
var mapsOfObjects = []string{"taints", "block_device_mappings"}

func (b *builder) checkBelow(value *attribute.Value, path string) {
	known := b.keysAt(path)
	if known == nil {
		return
	}

	objects := value.Blocks()
	if slices.Contains(mapsOfObjects, path) {
		objects = value.Items()
	}

	for _, object := range objects {
		for _, given := range object.Entries() {
			if slices.Contains(known, given.Key) {
				b.checkBelow(given, path+"."+given.Key)
			} else if given.HasContent() && !text.HasHole(given.Key) {
				b.dropped(given, "as "+path+" has no such key").Hint("%s", finding.Suggest(given.Key, known, "remove it"))
			}
		}
	}
}

func (b *builder) versionName() string {
	if b.call.version.major == 20 && b.isBefore(20, 5) {
		return "20." + strconv.Itoa(b.call.version.minor)
	}
	return strconv.Itoa(b.call.version.major)
}

func (b *builder) formName() string {
	if b.form == managed {
		return "a managed group"
	}
	return "a self-managed group"
}

const whereFlagsGo = "in a NodeConfig in cloudinit_pre_nodeadm, or in bootstrap_extra_args"

// successors has the remedy for the keys that people bring from older versions, and from the other form of group.
var successors = map[string]string{
	"platform":                   "set ami_type, such as BOTTLEROCKET_x86_64: it alone decides the format of the user data",
	"cluster_version":            "rename it to kubernetes_version",
	"kubernetes_version":         "rename it to cluster_version",
	"cloudinit_pre_nodeadm":      "use version 20.5 of the module, or a later one",
	"cloudinit_post_nodeadm":     "use version 20.5 of the module, or a later one",
	"labels":                     "give kubelet --node-labels, " + whereFlagsGo,
	"taints":                     "give kubelet --register-with-taints, " + whereFlagsGo,
	"disk_size":                  "give the volume_size in block_device_mappings",
	"instance_types":             "use instance_type, or mixed_instances_policy",
	"instance_type":              "use instance_types, which takes a list",
	"enable_bootstrap_user_data": "remove it: a self-managed group always gets the bootstrap",
	"kubelet_extra_args":         "give them " + whereFlagsGo,
	"k8s_labels":                 "rename it to labels",
	"additional_tags":            "rename it to tags",
	"desired_capacity":           "rename it to desired_size",
	"min_capacity":               "rename it to min_size",
	"max_capacity":               "rename it to max_size",
}

func (b *builder) insteadOf(key string) string {
	if remedy := successors[key]; remedy != "" {
		return remedy
	}

	slips := slices.DeleteFunc(slices.Clone(b.keysAt(".")), func(known string) bool { return !finding.IsSlipOf(key, known) })
	return finding.Suggest(key, slips, "remove it, unless your own code reads it").String()
}
