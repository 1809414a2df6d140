package launchtemplate_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/amifamily"
	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/launchtemplate"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func TestDiscovery(t *testing.T) {
	server, client := start(t)
	server.HasAccessEntry = false
	request := launchtemplate.Request{
		Config: userdata.Config{
			Family: userdata.AL2023, Cluster: userdata.Cluster{Name: "prod"}, Kubelet: userdata.Kubelet{"maxPods": "auto"},
		},
		Spec: launchtemplate.Spec{Role: "eks-nodes", InstanceTypes: []string{"m5.large", "t3.medium"}},
	}
	template := must(client.Build(t.Context(), request))(t)
	data := template.Input.LaunchTemplateData
	want := must(userdata.Render(userdata.Config{
		Family: userdata.AL2023, Cluster: sample.Cluster(), Kubelet: userdata.Kubelet{"maxPods": 17},
	}))(t)
	equal(t, "found", []string{want.Base64, "ami-a2023", "nodes", "sg-c1"},
		append([]string{*data.UserData, *data.ImageId, *data.IamInstanceProfile.Name}, data.SecurityGroupIds...))
	wantFinding(t, template.Findings, "access-entry", "role/eks-nodes")
	_, err := client.Plan(t.Context(), request, launchtemplate.LaunchOptions{Count: 1})
	wantRefusal(t, err, "launch-incomplete", "subnets") // the cluster's own are never used
}

func TestKarpenterMarksNeverReachEC2(t *testing.T) {
	server, _ := start(t)
	group := must(must(nodegroup.Load([]string{"../examples/karpenter"}, nodegroup.Options{}))(t).Only())(t)
	group.Config.Cluster.Name, group.Launch.Tags = "prod", map[string]string{
		"karpenter.sh/nodepool": "x", "eks:eks-cluster-name": "prod", "team": "ml",
	}
	request, findings := group.Request()
	wantFinding(t, findings, "target-changed", "self-managed")
	must(launch(t.Context(), t, server, request, 3))(t)
	for _, call := range server.Writes() {
		userData := string(must(base64.StdEncoding.DecodeString(call.Get("LaunchTemplateData.UserData")))(t))
		sent := strings.ReplaceAll(fmt.Sprint(call.Values, userData), "karpenter.sh/do-not-sync-taints", "")
		if strings.Contains(sent, "karpenter.") || strings.Contains(sent, "eks:eks-cluster-name") {
			t.Errorf("%s carries a mark of Karpenter's: %s", call.Action, sent)
		}
	}
	equal(t, "instance tags", map[string]string{
		"kubernetes.io/cluster/prod": "owned", "udgen/cluster": "prod", "udgen/group": "general", "team": "ml",
	},
		server.Writes()[0].Tags("LaunchTemplateData.TagSpecification", "instance"))
}

func TestManagedNodeGroupsGetWhatTheyAllow(t *testing.T) {
	_, client := start(t)
	for target, hasImage := range map[userdata.Target]bool{userdata.EKSManaged: true, userdata.EKSFragment: false} {
		request := complete()
		request.Config.Target = target
		template := must(client.Build(t.Context(), request))(t)
		if data := template.Input.LaunchTemplateData; data.IamInstanceProfile != nil || (data.ImageId != nil) != hasImage {
			t.Errorf("%s: %+v", target, data)
		}
		wantFinding(t, template.Findings, "launch-left-out", "instanceProfile")
	}
}

func TestRefusalsComeBeforeAnyWrite(t *testing.T) {
	type request = *launchtemplate.Request
	for name, c := range map[string]struct {
		change     func(request)
		code, says string
	}{
		"image of another family": {func(r request) { r.Spec.AMI[0].ID = "ami-b0" }, "image-mismatch", "Bottlerocket"},
		"two architectures": {func(r request) { r.Spec.InstanceTypes = []string{"m5.large", "m7g.large"} }, "image-mismatch",
			"different images"},
		"with and without a GPU": {func(r request) { r.Spec.InstanceTypes = []string{"m5.large", "g5.xlarge"} }, "image-mismatch",
			"different images"},
		"unknown type":   {func(r request) { r.Spec.InstanceTypes = []string{"m5.lagre"} }, "launch-no-match", "m5.lagre"},
		"unknown subnet": {func(r request) { r.Spec.Subnets[1].ID = "subnet-0ff" }, "launch-no-match", "subnet-0ff"},
		"unknown role":   {func(r request) { r.Spec.InstanceProfile, r.Spec.Role = "", "nobody" }, "launch-no-match", "nobody"},
		"unknown release": {func(r request) { r.Spec.AMI = []amifamily.Selector{{Alias: "al2023@v20200101"}} }, "launch-no-match",
			"standard-1.32-v20200101"},
		"no profile":          {func(r request) { r.Spec.InstanceProfile = "" }, "launch-incomplete", "instance profile"},
		"target karpenter":    {func(r request) { r.Config.Target = userdata.Karpenter }, "target-unsupported", "karpenter"},
		"target eks-managed":  {func(r request) { r.Config.Target = userdata.EKSManaged }, "target-unsupported", "eks-managed"},
		"unexpanded variable": {func(r request) { r.Spec.InstanceProfile = "${PROFILE}" }, "template-unexpanded", "${PROFILE}"},
		"restricted label": {func(r request) { r.Config.Labels = map[string]string{"kubernetes.io/role": "a"} }, "label-restricted",
			"kubernetes.io/role"},
		"reservations by tag": {func(r request) {
			r.Spec.CapacityReservationSelectorTerms = []launchtemplate.ReservationSelector{{Tags: map[string]string{"a": "b"}}}
		}, "launch-unsupported", "capacityReservationSelectorTerms"},
	} {
		t.Run(name, func(t *testing.T) {
			server, client := start(t)
			request := complete()
			c.change(&request)
			_, err := client.Plan(t.Context(), request, launchtemplate.LaunchOptions{Count: 1})
			wantRefusal(t, err, c.code, c.says)
			equal(t, "writes", []fakeaws.Call{}, server.Writes())
		})
	}
}
