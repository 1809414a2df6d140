package launchspec_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

func TestFamilyAndReleaseOfAnAlias(t *testing.T) {
	hole := text.Hole("${X}")
	for alias, want := range map[string]launchspec.Alias{
		"al2023@v20250620":  {Family: userdata.AL2023, Version: "v20250620"},
		"al2023@latest":     {Family: userdata.AL2023},
		"al2023@" + hole:    {Family: userdata.AL2023},
		"al2023@v" + hole:   {Family: userdata.AL2023},
		hole:                {},
		hole + "@latest":    {},
		hole + "@v20250620": {},
		"":                  {},
	} {
		selectors := []launchspec.ImageSelector{{ID: "ami-1"}, {Alias: alias}}
		expect.Equal(t, alias, want, launchspec.Alias{Family: launchspec.FamilyOf(selectors), Version: launchspec.ReleaseOf(selectors)})
	}
}

func TestShortFormsOfSelectors(t *testing.T) {
	for short, want := range map[string]launchspec.ImageSelector{
		"ami-1":         {ID: "ami-1"},
		"al2023@latest": {Alias: "al2023@latest"},
		"al2023":        {Alias: "al2023"},
		"/a/b":          {SSMParameter: "/a/b"},
		"arn:aws:ssm:a": {SSMParameter: "arn:aws:ssm:a"},
		"ssm:a":         {SSMParameter: "a"},
		"resolve:ssm:a": {SSMParameter: "a"},
		"golden-*":      {Name: "golden-*"},
	} {
		expect.Equal(t, short, want, launchspec.ParseImageSelector(short))
	}

	for short, want := range map[string]launchspec.Selector{
		"subnet-1":  {ID: "subnet-1"},
		"sg-1":      {ID: "sg-1"},
		"nodes":     {Name: "nodes"},
		"a=b,c=d=e": {Tags: map[string]string{"a": "b", "c": "d=e"}},
	} {
		expect.Equal(t, short, want, launchspec.ParseSelector(short))
	}
}

func TestSizesRoundUpToGiB(t *testing.T) {
	for size, want := range map[string]int32{"20Gi": 20, "20G": 19, "1Ti": 1024, "1T": 932, "20": 0, "Gi": 0, "1.5Gi": 0, "20Mi": 0} {
		if got, isSize := (launchspec.EBS{VolumeSize: size}).GiB(); got != want || isSize != (want > 0) {
			t.Errorf("%s is %d GiB (%t), want %d", size, got, isSize, want)
		}
	}
}

func TestDefaultDisks(t *testing.T) {
	want := []launchspec.Disk{{Device: "/dev/xvda", GiB: 4}, {Device: "/dev/xvdb", GiB: 20}}
	expect.Equal(t, "Bottlerocket", want, launchspec.DefaultDisks(userdata.Bottlerocket))
	expect.Equal(t, "Custom", nil, launchspec.DefaultDisks(userdata.Custom))
}

func TestTemplateName(t *testing.T) {
	config := userdata.Config{Cluster: userdata.Cluster{Name: "prod"}}
	expect.Equal(t, "no group", "udgen/prod/default", launchspec.Request{Config: config}.Name())
	expect.Equal(t, "a group", "udgen/prod/web", launchspec.Request{Config: config, Group: "web"}.Name())
	expect.Equal(t, "a name", "mine", launchspec.Request{Config: config, Group: "web", TemplateName: "mine"}.Name())
}
