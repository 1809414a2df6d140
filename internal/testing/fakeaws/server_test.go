package fakeaws

import (
	"net/url"
	"strings"
	"testing"
)

// The tests of other packages pass also if the server refuses too little, so its refusals are tested here.

func send(s *Server, action, query string) string {
	values, _ := url.ParseQuery(query)
	return s.once(Call{Action: action, Values: values}).Body
}

func TestATokenServesOneRequest(t *testing.T) {
	s := Start()
	t.Cleanup(s.Close)

	first := send(s, "CreateLaunchTemplate", "ClientToken=t&LaunchTemplateName=a")
	if again := send(s, "CreateLaunchTemplate", "ClientToken=t&LaunchTemplateName=a"); again != first {
		t.Errorf("a repeat gives %s", again)
	}
	if other := send(s, "CreateLaunchTemplate", "ClientToken=t&LaunchTemplateName=b"); !strings.Contains(other, "ParameterMismatch") {
		t.Errorf("another request gives %s", other)
	}
}

func TestFleetsThatAreRefused(t *testing.T) {
	const (
		choice = "LaunchTemplateConfigs.1.Overrides."
		disk   = "LaunchTemplateData.BlockDeviceMapping.1."
		root   = "LaunchTemplateData.ImageId=ami-1&" + disk + "DeviceName=/dev/xvda&" + disk + "Ebs."
	)
	s := Server{Account: Account{Images: []Image{{ID: "ami-1", RootDevice: "/dev/xvda", RootGiB: 20}}}}

	for fields, want := range map[string]string{
		choice + "2.SubnetId=subnet-0b1":               "",
		choice + "2.SubnetId=subnet-0a2":               "InvalidFleetConfig",
		"LaunchTemplateData.SecurityGroupId.1=sg-f1":   "InvalidParameter",
		root + "VolumeSize=20":                         "",
		root + "VolumeSize=19":                         "InvalidBlockDeviceMapping",
		root + "VolumeType=gp2&" + disk + "Ebs.Iops=1": "InvalidParameterCombination",
		root + "KmsKeyId=k":                            "InvalidParameterDependency",
	} {
		values, _ := url.ParseQuery(choice + "1.SubnetId=subnet-0a1&" + fields)
		if code, _ := s.refuseFleet(Call{Values: values}, Call{Values: values}); code != want {
			t.Errorf("%s gives %q, want %q", fields, code, want)
		}
	}
}
