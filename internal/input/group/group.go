// Package group is a group of nodes with the source that it was read from. Each kind of input makes groups, and
// gives them a [Source] for all that is particular to its tool.
package group

import (
	"cmp"
	"maps"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// DefaultName is that of a group that is given none.
const DefaultName = "default"

// Group is a set of nodes that share their user data. nodegroup.Group is this type, so its exported fields are public API.
type Group struct {
	Name string
	// File is where it was read from; it is empty for a group made of flags.
	File string
	// Resource is its address, if File is a Terraform plan.
	Resource string
	Config   userdata.Config
	Launch   launchspec.Spec

	environment manifest.Environment
	// start is where a group that is no manifest is written.
	start finding.Place

	source  Source
	origins []origin
	// read has the findings of reading the group, which every command reports.
	read finding.Report

	sharesName   bool
	isRetargeted bool
	// ownerLabels are the keys of the labels that only the nodes of its first target get.
	ownerLabels []string
	firstTarget userdata.Target

	allowsVariables bool
	defaultVersion  string
	surroundings    Surroundings

	upgrade Upgrade
	// keepsKubelet says that the upgrade leaves the nodes an image of an older version.
	keepsKubelet bool

	// placeholders is about the made-up details that stand in for the cluster's.
	placeholders Placeholders
}

// New returns a group of a file.
func New(name string, file *manifest.File, source Source) *Group {
	return &Group{Name: text.ShowHoles(name), File: file.Name, Resource: file.Resource(), environment: file.Environment, source: source}
}

// NewResource returns a group that is named after a resource in a Terraform plan.
func NewResource(address, plan string, source Source) *Group {
	return &Group{Name: address, File: plan, Resource: address, source: source}
}

// NewAt returns a group that starts at a place, and that a tool makes when it runs in some folder.
func NewAt(name string, start finding.Place, folder string, source Source) *Group {
	return &Group{Name: name, File: start.Spell("").File, environment: manifest.Environment{Scope: folder}, start: start, source: source}
}

// Scope is the path within which the name is unique: the file, or the folder in which the group's tool runs.
func (g *Group) Scope() string { return cmp.Or(g.environment.Scope, g.File) }

// Environment is the deployment that the group is part of. It is empty for a group of a plain file.
func (g *Group) Environment() manifest.Environment { return g.environment }

// In makes the group part of an environment, and returns it.
func (g *Group) In(environment manifest.Environment) *Group {
	g.environment = environment
	return g
}

// Source is what the group was read from.
func (g *Group) Source() Source {
	if g.source == nil {
		return Plain{}
	}
	return g.source
}

// Report takes the findings of reading the group.
func (g *Group) Report() *finding.Report { return &g.read }

// ID is the name, or the full name if another group has the same name.
func (g *Group) ID() string {
	if g.sharesName {
		return g.FullName()
	}
	return g.Name
}

// FullName has the name of the group's environment, or else its path, before its own.
func (g *Group) FullName() string { return cmp.Or(g.environment.Name, g.Scope()) + ":" + g.Name }

// ShareName records that another group has the same name.
func (g *Group) ShareName() { g.sharesName = true }

// AddOwnerLabel records that a label marks the nodes as those of the present target.
func (g *Group) AddOwnerLabel(key string) {
	g.firstTarget = g.Config.Target
	g.ownerLabels = append(g.ownerLabels, key)
}

// SetTarget changes the target, and drops the labels that mark a node as the earlier target's.
func (g *Group) SetTarget(target userdata.Target) {
	g.Config.Target = target
	g.isRetargeted = true
	if len(g.ownerLabels) == 0 || normalTarget(target) == g.firstTarget {
		return
	}

	g.Config.Labels = maps.Clone(g.Config.Labels)
	for _, key := range g.ownerLabels {
		delete(g.Config.Labels, key)
	}
}

// IsRetargeted reports whether the user has chosen a target, so that the group's own tool will not be given its files.
func (g *Group) IsRetargeted() bool { return g.isRetargeted }

// HasAlias reports whether the image is named by an alias such as al2023@latest.
func (g *Group) HasAlias() bool { return len(g.Launch.AMI) > 0 && g.Launch.AMI[0].Alias != "" }
