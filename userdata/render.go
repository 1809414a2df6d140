package userdata

import (
	"slices"
	"strings"
	"sync"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/kubelet"
	"github.com/udgen/udgen/internal/mime"
	"github.com/udgen/udgen/internal/text"
)

// Result is rendered user data. After an error only Findings is set.
type Result struct {
	// Text is the plain user data.
	Text string
	// Data is the bytes that EC2 stores: Text, gzipped if need be.
	Data string
	// Base64 is Data as EC2's API takes it.
	Base64 string
	// Parts are the parts of Text, for the families that read a MIME archive.
	Parts []Part
	// Placeholders says that the cluster's details are made up.
	Placeholders bool
	// Findings holds every finding, errors included.
	Findings Findings
}

// Part is one part of a MIME archive. Its JSON keys are those of a part of
// Terraform's cloudinit_config.
type Part struct {
	ContentType string `json:"content_type"`
	Content     string `json:"content"`
	Filename    string `json:"filename,omitempty"`
	MergeType   string `json:"merge_type,omitempty"`
}

// Render writes the user data. If the node would not get all that config asks
// for, or would not start, the error is the [Findings] that say so.
func Render(config Config) (Result, error) {
	j, _ := jobs.Get().(*job)
	defer func() {
		*j = job{}
		jobs.Put(j)
	}()
	j.Config = config
	result := j.render()
	result.Findings = findingsOf(&j.Report)
	if err := result.Findings.Err(); err != nil {
		return Result{Findings: result.Findings}, err
	}
	return result, nil
}

// Validate returns the findings of [Render].
func Validate(config Config) Findings {
	result, _ := Render(config)
	return result.Findings
}

var jobs = sync.Pool{New: func() any { return new(job) }}

// job is the state of one Render. Data flows down its fields.
type job struct {
	diag.Report
	Config
	can  *abilities
	node kubelet.Node

	settings kubelet.Set    // from Kubelet and Cluster.DNS
	flags    []kubelet.Flag // from KubeletFlags
	own      declared       // by the user's documents

	cluster cluster
	labels  []kubelet.Label // sorted by key
	taints  []kubelet.Taint
	kubelet kubeletPlan

	parts []*mime.Part // of the output, if it is an archive
}

// declared is what user data says of the things that udgen has settings for.
type declared struct {
	cluster
	labels []kubelet.Label
	taints []kubelet.Taint
	config kubelet.Set
	flags  []kubelet.Flag
	store  detail
}

func (j *job) render() Result {
	if !j.checkChoices() {
		return Result{}
	}
	j.readKubelet()
	if j.Family == Custom {
		return j.pack(j.custom())
	}
	encoder := j.can.newEncoder()
	encoder.read(j)
	j.mergeCluster()
	j.mergeKubelet()
	j.mergeLabels()
	j.mergeTaints()
	j.refuseUnknown()
	output := encoder.write(j)
	if j.Target == Karpenter {
		j.warnOfKarpenterSettings()
	}
	return j.pack(output)
}

// refuseUnknown is needed because the checks, which Inspect shares, pass over
// a value that holds the marker Unknown.
func (j *job) refuseUnknown() {
	refuse := func(at diag.Place, values ...string) {
		if slices.ContainsFunc(values, text.IsUnknown) {
			j.Errorf(at, diag.KnownAtBoot, "this holds %s, which stands for what only a booting node knows", Unknown).Hint("write the value in its place")
		}
	}
	for _, d := range []*detail{&j.cluster.name, &j.cluster.endpoint, &j.cluster.ca, &j.cluster.cidr} {
		refuse(d.at, d.value)
	}
	for _, label := range j.labels {
		refuse(label.At, label.Key, label.Value)
	}
	for _, taint := range j.taints {
		refuse(taint.At, taint.Key, taint.Value, taint.Effect)
	}
	for _, flag := range j.allFlags() {
		refuse(flag.At, flag.Raw)
	}
	for _, setting := range j.kubelet.effective {
		refuse(setting.At, setting.Entry, setting.Value.Inline())
	}
}

// checkChoices settles the enumerations. Nothing else can be checked without a family.
func (j *job) checkChoices() bool {
	j.Target = choose(j, "target", j.Target, SelfManaged, Karpenter, EKSManaged, EKSFragment)
	j.Compression = choose(j, "compress", j.Compression, CompressAuto, CompressAlways, CompressNever)
	j.InstanceStore = choose(j, "instanceStore", j.InstanceStore, "", RAID0, RAID10, Mount)
	family, err := ParseFamily(string(j.Family))
	if j.Family == "" {
		j.Errorf(diag.Setting("family"), diag.FamilyInvalid, "no family is given").Hint("set family (--family AL2023), or name the image by an alias such as al2023@latest")
		return false
	} else if err != nil {
		j.Errorf(diag.Setting("family"), diag.FamilyInvalid, "%v", err).Hint("name the family of the node's image")
		return false
	}
	j.Family, j.can = family, abilitiesOf(family)
	j.node = j.can.node
	j.checkVersion()
	if j.InstanceStore != "" && !slices.Contains(j.can.stores, j.InstanceStore) {
		j.unsupported(diag.Setting("instanceStore"), "instanceStore: "+string(j.InstanceStore)).Hint("remove it, and set the disks up in your own user data")
	}
	if len(j.BootstrapArgs) > 0 && !j.can.bootstrapArgs {
		j.unsupported(diag.Item("bootstrapArgs", 0), "bootstrapArgs").Hint("it has no bootstrap script: use kubelet, or its own format in userData")
	}
	if len(j.PostBootstrap) > 0 && !j.can.postBootstrap {
		j.unsupported(diag.Item("postBootstrap", 0), "postBootstrap").Hint("do the work in a DaemonSet, or in your own user data")
	}
	return true
}

// choose matches a value in any case. Empty, or invalid, means the first option.
func choose[T ~string](j *job, setting string, value T, options ...T) T {
	for _, option := range options {
		if value == "" || strings.EqualFold(string(value), string(option)) {
			return option
		}
	}
	var names []string
	for _, option := range options {
		if option != "" {
			names = append(names, string(option))
		}
	}
	j.Errorf(diag.Setting(setting), diag.ValueInvalid, "unknown %s %q", setting, text.Short(string(value))).Hint("use one of %s", strings.Join(names, ", "))
	return options[0]
}

func (j *job) unsupported(at diag.Place, setting string) *diag.Problem {
	return j.Errorf(at, diag.FamilyUnsupported, "the %s family cannot carry %s", j.Family, setting)
}

// overridden tells of a value of the user's that gives way to another.
func (j *job) overridden(what, lost string, lostAt diag.Place, kept string, keptAt diag.Place) {
	if lost != kept {
		j.Warnf(lostAt, diag.Overridden, "%s is %q here, but %q from %s takes effect", what, text.Short(lost), text.Short(kept), keptAt).
			Hint("remove one of the two")
	}
}
