package fakeaws

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/samber/lo"
)

// refuseFleet has the rules that EC2 applies only when it launches. Its code is "" if there is nothing to refuse.
func (s *Server) refuseFleet(fleet, version Call) (code, message string) {
	pools, groups := map[string]bool{}, version.List("LaunchTemplateData.SecurityGroupId")
	for n := 1; fleet.Has(fmt.Sprintf("LaunchTemplateConfigs.1.Overrides.%d.SubnetId", n)); n++ {
		instanceType, subnet, _ := override(fleet, n)
		if pools[instanceType+zoneOf(subnet)] {
			return "InvalidFleetConfig", "The fleet configuration contains duplicate instance pools."
		}
		pools[instanceType+zoneOf(subnet)] = true
		if slices.ContainsFunc(groups, func(group string) bool { return vpcOf(group) != vpcOf(subnet) }) {
			return "InvalidParameter", "A security group and " + subnet + " belong to different networks."
		}
	}
	image, _ := lo.Find(s.Images, func(image Image) bool { return image.ID == version.Get("LaunchTemplateData.ImageId") })
	for n := 1; version.Has(fmt.Sprintf("LaunchTemplateData.BlockDeviceMapping.%d.DeviceName", n)); n++ {
		field := func(name string) string {
			return version.Get(fmt.Sprintf("LaunchTemplateData.BlockDeviceMapping.%d.%s", n, name))
		}
		size, _ := strconv.Atoi(field("Ebs.VolumeSize"))
		iops, _ := strconv.Atoi(field("Ebs.Iops"))
		switch {
		case field("DeviceName") == image.RootDevice && size > 0 && size < image.RootGiB:
			return "InvalidBlockDeviceMapping", "The volume is smaller than its snapshot."
		case field("Ebs.VolumeType") == "gp2" && iops > 0:
			return "InvalidParameterCombination", "The parameter iops is not supported for gp2 volumes."
		case field("Ebs.VolumeType") == "gp3" && iops > max(3000, 500*size):
			return "InvalidParameterValue", "The ratio of IOPS to size is too high."
		case field("Ebs.KmsKeyId") != "" && field("Ebs.Encrypted") != "true":
			return "InvalidParameterDependency", "The parameter KmsKeyId requires the parameter Encrypted to be set."
		}
	}
	return "", ""
}

// Deny is a hook that refuses any call for want of a permission, in the form that its service has.
func Deny(call Call, _ func() Reply) Reply {
	switch {
	case !call.Has("Action"):
		return Reply{http.StatusForbidden, `{"code": "AccessDeniedException", "message": "not authorized"}`}
	case call.Get("Version") == "2010-05-08": // IAM
		return Reply{http.StatusForbidden, wrap("ErrorResponse", wrap("Error", element("Code", "AccessDenied")))}
	}
	return Failure(http.StatusForbidden, "UnauthorizedOperation", "not authorized")
}
