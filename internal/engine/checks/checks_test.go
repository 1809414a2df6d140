package checks_test

import (
	"testing"

	"github.com/udgen/udgen/internal/engine/checks"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

func TestTheChecksFindWhatThePublicFunctionsDo(t *testing.T) {
	config := sample.Typical(userdata.AL2023)
	config.Labels = map[string]string{"kubernetes.io/role": "web"}
	spec := launchspec.Spec{Subnets: []launchspec.Selector{{ID: "sg-1"}}}

	var ofUserData, ofLaunch finding.Report
	checks.UserData.Render(&ofUserData, config)
	checks.Launch(&ofLaunch, spec, config)

	if !ofUserData.Failed() || !ofLaunch.Failed() {
		t.Fatal("both must be refused")
	}
	expect.Equal(t, "user data", userdata.Validate(config), present.Findings(&ofUserData))
	expect.Equal(t, "launch", spec.Check(config), present.Findings(&ofLaunch))
}
