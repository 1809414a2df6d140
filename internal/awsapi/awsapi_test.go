package awsapi_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/smithy-go"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/fakeaws"
)

func failedCall(cause error) error {
	return &smithy.OperationError{ServiceID: "EC2", OperationName: "CreateFleet", Err: cause}
}

func answer(code, message string) error {
	return failedCall(&smithy.GenericAPIError{Code: code, Message: message})
}

func wantError(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("want an error that says %q, got %v", says, err)
	}
}

func TestExplain(t *testing.T) {
	for says, err := range map[string]error{
		"ec2:CreateFleet was interrupted":   failedCall(context.Canceled),
		"raise --timeout":                   failedCall(context.DeadlineExceeded),
		"no usable AWS credentials":         failedCall(errors.New("get identity: none")),
		"got no answer: reset":              failedCall(errors.New("reset")),
		"ec2:CreateFleet failed: Odd: why":  answer("Odd", "why"),
		"the IAM action ec2:CreateFleet ":   answer("UnauthorizedOperation", ""),
		"the IAM action iam:PassRole ":      answer("AccessDenied", "not authorized to perform: iam:PassRole on x"),
		"create-service-linked-role":        answer("AuthFailure.ServiceLinkedRoleCreationNotPermitted", ""),
		"log in again":                      answer("AuthFailure", ""),
		"does not accept the credentials":   answer("ExpiredTokenException", ""),
		"throttling":                        answer("RequestLimitExceeded", ""),
		"quota of launch templates":         answer("MaxTemplateLimitExceeded", ""),
		"Service Quotas":                    answer("VcpuLimitExceeded", ""),
		"no capacity":                       answer("InsufficientInstanceCapacity", ""),
		"--fallback-on-demand":              answer("UnfulfillableCapacity", ""),
		"already used for another request:": answer("IdempotentParameterMismatch", ""),
	} {
		explained := awsapi.Explain(err)
		wantError(t, explained, says)
		expect.Equal(t, "explained twice", explained.Error(), awsapi.Explain(explained).Error())
		expect.Equal(t, "code", awsapi.Code(err), awsapi.Code(explained))
	}
}

func TestOnlyTemplatesAndInstancesAreNotFound(t *testing.T) {
	for code, want := range map[string]bool{
		"InvalidLaunchTemplateId.VersionNotFound": true,
		"InvalidInstanceID.NotFound":              true,
		"InvalidInstanceID.Malformed":             false,
		"InvalidSubnetID.NotFound":                false,
	} {
		expect.Equal(t, code, want, errors.Is(awsapi.Explain(answer(code, "")), awsapi.ErrNotFound))
	}
}

func TestWithNoRegionNothingIsSent(t *testing.T) {
	server := fakeaws.Start()
	t.Cleanup(server.Close)
	for _, variable := range append(fakeaws.Environment(server.URL), "AWS_REGION=", "AWS_DEFAULT_REGION=", "AWS_PROFILE=") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}

	config, err := awsapi.Load(t.Context(), "", "")
	if err != nil {
		t.Fatal(err)
	}
	_, err = ec2.NewFromConfig(config).DescribeSubnets(t.Context(), nil)

	wantError(t, awsapi.Explain(err), "no AWS region is set")
	expect.Equal(t, "calls", 0, len(server.Calls("")))
}

func TestStrictRefusesWhatIsNotAWSs(t *testing.T) {
	server := fakeaws.Start()
	t.Cleanup(server.Close)
	client := ec2.NewFromConfig(awsapi.Strict(server.Config()))

	for body, isRefused := range map[string]bool{"<Response/>": false, "": true, "<HTML>Response</HTML>": true, "sign in": true} {
		server.On("", fakeaws.Answer(fakeaws.Reply{Status: http.StatusOK, Body: body}))
		_, err := client.DescribeSubnets(t.Context(), nil)
		expect.Equal(t, body, isRefused, err != nil && strings.Contains(err.Error(), "not AWS's"))
	}
}

func TestFiltersAsTheCLITakesThem(t *testing.T) {
	input := ec2.DescribeSubnetsInput{Filters: awsapi.TagFilters(map[string]string{"b": "*", "a": "x*"}), SubnetIds: []string{}}
	encoded, _ := json.Marshal(awsapi.CLIInput(input))
	expect.Equal(t, "JSON", `{"Filters":[{"Name":"tag:a","Values":["x*"]},{"Name":"tag-key","Values":["b"]}]}`, string(encoded))
}

func TestOnlyATagKeepsAnEmptyValue(t *testing.T) {
	encoded, _ := json.Marshal(awsapi.CLIInput(types.TagSpecification{Tags: []types.Tag{{Key: new("a"), Value: new("")}}}))
	expect.Equal(t, "JSON", `{"Tags":[{"Key":"a","Value":""}]}`, string(encoded))
}

func TestTheServiceCIDRIsOfTheClustersFamily(t *testing.T) {
	for family, want := range map[ekstypes.IpFamily]string{ekstypes.IpFamilyIpv4: "10.100.0.0/16", ekstypes.IpFamilyIpv6: "fd00::/108"} {
		network := ekstypes.KubernetesNetworkConfigResponse{
			IpFamily: family, ServiceIpv4Cidr: new("10.100.0.0/16"), ServiceIpv6Cidr: new("fd00::/108"),
		}
		expect.Equal(t, string(family), want, awsapi.DetailsOf(&ekstypes.Cluster{KubernetesNetworkConfig: &network}).ServiceCIDR)
	}
}
