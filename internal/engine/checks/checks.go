// Package checks is the calling side of the package engine: the public packages' checks, for a caller that has its own report.
package checks

import (
	"github.com/udgen/udgen/internal/engine"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

// UserData renders and inspects user data.
var UserData = engine.Get[engine.UserData[userdata.Config, userdata.Result, userdata.Host, userdata.Node, userdata.Cluster]]()

// Launch checks the launch fields.
var Launch = engine.Get[engine.LaunchCheck[launchspec.Spec, userdata.Config]]()
