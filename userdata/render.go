package userdata

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/karpenter"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/unknown"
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
// for, or would not start, the error wraps the [Findings] that say so.
func Render(config Config) (Result, error) {
	m := &merger{Config: config}
	result := m.render()
	secret.HideInErrors(&m.Report, m.mayHoldSecrets)
	result.Findings = findingsOf(&m.Report)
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

// merger joins a Config with what its documents declare, into a plan for the family's encoder.
type merger struct {
	diag.Report
	Config
	settings kubelet.Set // from Kubelet and Cluster.DNS
	declared family.Declared

	plan         family.Plan
	placeholders bool
	// mayHoldSecrets are the values whose secrets no error may quote.
	mayHoldSecrets []secret.Value
}

func (m *merger) render() Result {
	if !m.checkChoices() {
		return Result{}
	}

	m.checkDocumentOptions()
	m.warnOfSecretArguments()
	settingTaints := m.readKubelet()
	if m.plan.Family.PassesThrough() {
		m.declared.Taints = settingTaints
		return m.pack(family.Output{Text: m.custom()})
	}

	encoder := codecOf(m.plan.Family).NewEncoder()
	documents := m.documents("userData", m.UserData)
	m.plan.UserData = lo.Map(documents, func(d family.Document, _ int) string { return d.Text })
	m.declared = encoder.Read(&m.Report, family.Input{
		Node: m.plan.Node, Documents: documents, Settings: m.settings, HasPostBootstrap: len(m.PostBootstrap) > 0,
	})
	m.declared.Taints = slices.Concat(settingTaints, m.declared.Taints)

	m.mergeCluster()
	m.mergeKubelet()
	m.mergeLabels()
	m.mergeTaints()
	m.mergeSetup()
	m.checkLaterRegistration()
	m.refuseUnknown()

	m.plan.BootstrapArgs, m.plan.InstanceStore = m.BootstrapArgs, string(m.InstanceStore)
	m.plan.PostBootstrap = m.documents("postBootstrap", m.PostBootstrap)
	output := encoder.Write(&m.Report, m.plan)
	if m.Target == Karpenter {
		karpenter.CheckSettings(&m.Report, m.plan.Family, m.settings, m.declared.Config, m.plan.Cluster.CIDR)
	}
	return m.pack(output)
}

func (m *merger) unsupported(at diag.Place, setting string) *diag.Finding {
	return m.plan.Family.Unsupported(&m.Report, at, setting)
}

// refuseUnknown is needed because the checks, which Inspect shares, skip
// a value that holds the marker Unknown.
func (m *merger) refuseUnknown() {
	for _, d := range []diag.Value{m.plan.Cluster.Name, m.plan.Cluster.Endpoint, m.plan.Cluster.CA, m.plan.Cluster.CIDR} {
		m.refuseUnknownIn(d.At, d.Text)
	}
	for _, label := range m.plan.Labels {
		m.refuseUnknownIn(label.At, label.Key, label.Value)
	}
	for _, taint := range m.plan.Taints {
		m.refuseUnknownIn(taint.At, taint.Key, taint.Value, taint.Effect)
	}
	for _, flag := range m.allFlags() {
		m.refuseUnknownIn(flag.At, flag.Raw)
	}
	for _, setting := range m.plan.Effective {
		m.refuseUnknownIn(setting.At, setting.Entry, setting.Value.Inline())
	}
}

func (m *merger) refuseUnknownIn(at diag.Place, values ...string) {
	if slices.ContainsFunc(values, unknown.In) {
		m.Errorf(at, diag.KnownAtBoot, "this holds %s, which stands for what only a booting node knows", Unknown).
			Hint("write the value in its place")
	}
}

// checkChoices settles the enumerations. Nothing else can be checked without a family.
func (m *merger) checkChoices() bool {
	m.Target = choose(&m.Report, "target", m.Target, SelfManaged, Karpenter, EKSManaged, EKSFragment)
	m.Compression = choose(&m.Report, "compress", m.Compression, CompressAuto, CompressAlways, CompressNever)
	m.InstanceStore = choose(&m.Report, "instanceStore", m.InstanceStore, "", RAID0, RAID10, Mount)
	name, err := ParseFamily(string(m.Family))
	if m.Family == "" {
		m.Errorf(diag.Setting("family"), diag.FamilyInvalid, "no family is given").
			Hint("set family (--family AL2023), or name the image by an alias such as al2023@latest")
		return false
	} else if err != nil {
		m.Errorf(diag.Setting("family"), diag.FamilyInvalid, "%v", err).Hint("name the family of the node's image")
		return false
	}
	m.Family = name
	m.plan.Node = family.Node{Family: family.Of(name), Target: family.Target(m.Target), Release: m.ImageRelease}
	m.checkVersion()
	if m.InstanceStore != "" && !slices.Contains(m.plan.Family.InstanceStores, string(m.InstanceStore)) {
		m.unsupported(diag.Setting("instanceStore"), "instanceStore: "+string(m.InstanceStore)).
			Hint("remove it, and set the disks up in your own user data")
	}
	if len(m.BootstrapArgs) > 0 && !m.plan.Family.BootstrapArgs {
		m.unsupported(diag.Item("bootstrapArgs", 0), "bootstrapArgs").
			Hint("it has no bootstrap script: use kubelet, or its own format in userData")
	}
	if len(m.PostBootstrap) > 0 && !m.plan.Family.PostBootstrap {
		m.unsupported(diag.Item("postBootstrap", 0), "postBootstrap").Hint("do the work in a DaemonSet, or in your own user data")
	}
	return true
}

// choose matches a value in any case. Empty, or invalid, means the first option.
func choose[T ~string](r *diag.Report, setting string, value T, options ...T) T {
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
	r.Errorf(diag.Setting(setting), diag.ValueInvalid, "unknown %s %q", setting, diag.Short(string(value))).
		Hint("use one of %s", strings.Join(names, ", "))
	return options[0]
}
