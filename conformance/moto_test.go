package conformance

import (
	"encoding/json"
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/udgen/udgen/launchtemplate"
)

// account is a moto server, at which every program of the test is pointed.
type account struct {
	*ec2.Client
	// seeded holds the IDs image, subnet, foreign and broken.
	seeded map[string]string
}

func startMoto(t *testing.T) account {
	address, port := freeAddress(t)
	t.Setenv("AWS_ENDPOINT_URL", "http://"+address)
	server := command(t, "moto_server", "-H", "127.0.0.1", "-p", port).start(t)
	eventually(t, &server.stderr, func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	seeded := command(t, "moto-python", "scripts/seed-moto.py", "http://"+address).exits(t, 0)
	return account{ec2.NewFromConfig(must(config.LoadDefaultConfig(t.Context()))(t)), pairs(strings.Join(strings.Fields(seeded), ","))}
}

// udgen runs a command for a group whose launch fields moto can serve.
func (a account) udgen(t *testing.T, args ...string) *process {
	return command(t, append(append([]string{"udgen"}, args...), "--cluster-name", "prod", "--ami", a.seeded["image"], "--instance-type",
		"m5.large",
		"--subnet", a.seeded["subnet"], "--security-group", "nodes", "--role", "eks-nodes")...)
}

func (a account) launch(t *testing.T, args ...string) []launchtemplate.Instance {
	var outcome launchtemplate.Outcome
	check(t, json.Unmarshal([]byte(a.udgen(t, append([]string{"launch", "-o", "json"}, args...)...).exits(t, 0)), &outcome))
	return outcome.Instances
}

func (a account) instance(t *testing.T, id string) types.Instance {
	return must(a.DescribeInstances(t.Context(), &ec2.DescribeInstancesInput{InstanceIds: []string{id}}))(t).Reservations[0].Instances[0]
}

func TestAgainstMoto(t *testing.T) {
	moto := startMoto(t)
	for _, example := range []string{"al2", "al2023", "bottlerocket", "windows", "custom", "karpenter"} {
		t.Run("instances of "+example, func(t *testing.T) {
			want := moto.udgen(t, "render", "examples/"+example, "--discover", "--target", "self-managed", "-o", "base64").exits(t, 0)
			instances := moto.launch(t, "examples/"+example, "--count", "2", "--wait")
			equal(t, "instances", 2, len(instances))
			for _, instance := range instances {
				stored := must(moto.DescribeInstanceAttribute(t.Context(),
					&ec2.DescribeInstanceAttributeInput{InstanceId: &instance.ID, Attribute: "userData"}))(t)
				equal(t, "user data", want, aws.ToString(stored.UserData.Value)+"\n")
				says(t, string(must(json.Marshal(moto.instance(t, instance.ID).Tags))(t)),
					`{"Key":"kubernetes.io/cluster/prod","Value":"owned"}`)
			}
			command(t, "udgen", "terminate", "--yes", instances[0].ID).exits(t, 0)
			equal(t, "state", "terminated", moto.instance(t, instances[0].ID).State.Name)
		})
	}
	t.Run("versions", func(t *testing.T) {
		for _, step := range [][2]string{
			{"a", "^created .* version 1"}, {"a", "^unchanged .* version 1"}, {"b", "^created .* version 2"},
			{"a", "^created .* version 3"},
		} {
			if got := moto.udgen(t, "create-launch-template", "--family", "AL2023", "--label", "release="+step[0]).exits(t,
				0); !regexp.MustCompile(step[1]).MatchString(got) {
				t.Errorf("want %s, got %s", step[1], got)
			}
		}
		stored := must(moto.DescribeLaunchTemplateVersions(t.Context(),
			&ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateName: new("udgen/prod/default")}))(t)
		equal(t, "versions", 3, len(stored.LaunchTemplateVersions))
	})
	t.Run("dry run is the AWS CLI's input", func(t *testing.T) {
		// The CLI hands --cli-input-json to botocore, which checks it against the API's model.
		p := command(t, "moto-python", "-c", "import boto3, json, sys; boto3.client('ec2').create_launch_template(**json.load(sys.stdin))")
		p.Stdin = strings.NewReader(moto.udgen(t, "create-launch-template", "conformance/testdata/every-launch-field.yaml",
			"--dry-run").exits(t, 0))
		p.exits(t, 0)
		says(t, moto.udgen(t, "create-launch-template", "conformance/testdata/every-launch-field.yaml").exits(t, 0), "unchanged")
	})
}

func TestDemo(t *testing.T) {
	says(t, command(t, "bash", "scripts/demo.sh").exits(t, 0), "created udgen/prod/gpu", "unchanged udgen/prod/gpu", "release=2",
		"failed   user-data: the user data has the endpoint", "terminating i-", "deleted udgen/prod/gpu")
}
