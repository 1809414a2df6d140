package group

import (
	"github.com/udgen/udgen/internal/input/manifest"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// allowVariables makes a hole of each variable in the settings.
//
// The user data and the launch fields stay as they were written, and get their holes only for a check: a ${NAME} in a script
// that no check needs must reach the node as it is, and programs read the launch fields from Group.Launch.
func (g *Group) allowVariables() {
	settings := g.Config
	settings.UserData, settings.PostBootstrap = nil, nil
	settings, _ = text.MapStrings(settings, manifest.WithHoles)

	settings.UserData, settings.PostBootstrap = g.Config.UserData, g.Config.PostBootstrap
	g.Config = settings
}

// WithHoles makes holes of the variables in some user data of the group, if it may have any.
func (g *Group) WithHoles(userData string) string {
	if !g.allowsVariables {
		return userData
	}
	return manifest.UserDataWithHoles(userData)
}

// withHolesInUserData is a copy of the group, if its user data has any variable.
func (g *Group) withHolesInUserData() (_ *Group, hasHoles bool) {
	before, hasHolesBefore := g.documentsWithHoles(g.Config.UserData)
	after, hasHolesAfter := g.documentsWithHoles(g.Config.PostBootstrap)
	if !hasHolesBefore && !hasHolesAfter {
		return g, false
	}

	marked := *g
	marked.Config.UserData, marked.Config.PostBootstrap = before, after
	return &marked, true
}

func (g *Group) documentsWithHoles(documents []userdata.Document) (marked []userdata.Document, hasHoles bool) {
	for _, document := range documents {
		written := document.Content
		document.Content = g.WithHoles(written)

		marked = append(marked, document)
		hasHoles = hasHoles || document.Content != written
	}
	return marked, hasHoles
}

// checkedLaunch is the launch fields with their holes.
func (g *Group) checkedLaunch() launchspec.Spec {
	if !g.allowsVariables {
		return g.Launch
	}

	withHoles, _ := text.MapStrings(&g.Launch, manifest.WithHoles)
	return *withHoles
}

// Unfilled names the variables that keep the user data from being fit for a node.
func (g *Group) Unfilled() []string {
	if !g.allowsVariables {
		return nil
	}
	return g.Check(Rendering).Unknown
}
