package diff

import (
	"reflect"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/udgen/udgen/internal/input/change"
	"github.com/udgen/udgen/internal/verb/inspect"
	"github.com/udgen/udgen/launchtemplate"
	"github.com/udgen/udgen/userdata"
)

// Live is a template's version or an instance, with its user data read.
type Live struct {
	launchtemplate.Stored
	Source inspect.Source
}

// Against compares what is live with the request that create-launch-template would send now.
func (l Live) Against(name string, template launchtemplate.Template) (Comparison, userdata.Findings) {
	wanted := template.Input.LaunchTemplateData
	node, _ := userdata.Inspect(aws.ToString(wanted.UserData)) // it was just rendered
	live := sideOfUserData(*l.Source.Node)

	c := Compare(name, live, sideOfUserData(node))
	if l.Holds(template) {
		return c, live.Findings
	}

	c.Changes = append(c.Changes, change.Between("template", launchtemplate.Fields(l.Data), launchtemplate.Fields(wanted))...)
	if c.Replacement == change.No {
		c.Different = true
		c.Replacement = change.Yes
		c.Explanation = change.NewTemplate
	}
	return c, live.Findings
}

// AgainstUserData is for what udgen did not make, whose other fields are not udgen's to decide.
func (l Live) AgainstUserData(input inspect.Source, name string) ([]Comparison, userdata.Findings, error) {
	comparisons, all, err := Sources(l.Source, input, name)
	if err != nil {
		return nil, nil, err
	}

	for _, g := range input.Input.Pick(name).Groups {
		if hasLaunchFields := !reflect.ValueOf(g.Launch).IsZero(); hasLaunchFields {
			comparisons[0].doubt("it did not make " + l.Source.Name + ", and compares only its user data, which is the same")
		}
	}
	return comparisons, all, nil
}
