package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/amifamily"
	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/format/packing"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/userdata"
)

// fact is what a call gave, or why it gave nothing.
type fact[T any] struct {
	value T
	err   error
}

func factOf[T any](value T, err error) fact[T] { return fact[T]{value: value, err: err} }

// firstOf is for a call that lists one thing.
func firstOf[T any](what string, items []T, err error) fact[T] {
	if err == nil && len(items) == 0 {
		err = fmt.Errorf("EC2 does not show %s", what)
	}
	return factOf(lo.FirstOrEmpty(items), err)
}

// facts are all that the checks look at.
type facts struct {
	id       string
	instance types.Instance
	status   fact[types.InstanceStatus]
	userData fact[string]
	console  fact[string]
	image    fact[types.Image]
	hardware fact[types.InstanceTypeInfo]
	// host is what the image's name shows, and node is the user data as that image reads it.
	host userdata.Host
	node fact[userdata.Node]
	nodeSetup

	clusterName string
	cluster     fact[ekstypes.Cluster]
	nodeGroup   fact[ekstypes.Nodegroup]

	profile   fact[iamtypes.InstanceProfile]
	entry     fact[ekstypes.AccessEntry]
	policies  fact[[]string]
	simulated fact[[]iamtypes.EvaluationResult]

	network
}

// gatherer makes the calls. Each of its steps fills facts of its own, from those of earlier rounds.
type gatherer struct {
	Clients
	*facts
}

// gather takes four rounds, and within each makes the calls side by side.
func gather(ctx context.Context, clients Clients, id string) (*facts, error) {
	g := gatherer{Clients: clients, facts: &facts{id: id}}

	var err error
	readInstance := func(ctx context.Context) { err = g.readInstance(ctx) }
	together(ctx, readInstance, g.readUserData, g.readConsole, g.readStatus)
	if err != nil {
		return nil, err
	}
	g.clusterName = g.findClusterName()

	together(ctx, g.readImage, g.readHardware, g.readCluster, g.readNodeGroup, g.readProfile, g.readNetwork)
	together(ctx, g.readAccessEntry, g.readPolicies, g.readSecurityGroups, g.readDHCP)
	g.simulate(ctx)

	g.inspectUserData()
	return g.facts, nil
}

func together(ctx context.Context, steps ...func(context.Context)) {
	var running sync.WaitGroup
	for _, step := range steps {
		running.Go(func() { step(ctx) })
	}
	running.Wait()
}

func (g gatherer) readInstance(ctx context.Context) error {
	output, err := g.EC2.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: []string{g.id}})
	err = awsapi.Explain(err)
	if err != nil && !errors.Is(err, awsapi.ErrNotFound) {
		return err
	}

	instances := lo.FirstOrEmpty(lo.FromPtr(output).Reservations).Instances
	if len(instances) == 0 {
		const hint = "check the ID and the region; EC2 shows a terminated instance for about an hour"
		return awsapi.Errorf("the instance %s was %w\n  hint: %s", g.id, awsapi.ErrNotFound, hint)
	}

	g.instance = instances[0]
	return nil
}

func (g gatherer) readUserData(ctx context.Context) {
	output, err := g.EC2.DescribeInstanceAttribute(ctx, &ec2.DescribeInstanceAttributeInput{
		InstanceId: &g.id, Attribute: types.InstanceAttributeNameUserData,
	})
	g.userData = factOf(aws.ToString(lo.FromPtr(lo.FromPtr(output).UserData).Value), err)
}

func (g gatherer) readConsole(ctx context.Context) {
	output, err := g.EC2.GetConsoleOutput(ctx, &ec2.GetConsoleOutputInput{InstanceId: &g.id, Latest: aws.Bool(true)})
	if err != nil && !awsapi.IsDenial(awsapi.Code(err)) { // only a running Nitro instance has the latest
		output, err = g.EC2.GetConsoleOutput(ctx, &ec2.GetConsoleOutputInput{InstanceId: &g.id})
	}

	plain, _ := packing.FromBase64(aws.ToString(lo.FromPtr(output).Output))
	g.console = factOf(plain, err)
}

func (g gatherer) readStatus(ctx context.Context) {
	output, err := g.EC2.DescribeInstanceStatus(ctx, &ec2.DescribeInstanceStatusInput{
		InstanceIds: []string{g.id}, IncludeAllInstances: aws.Bool(true),
	})
	g.status = firstOf("the instance's status", lo.FromPtr(output).InstanceStatuses, err)
}

func (g gatherer) readImage(ctx context.Context) {
	id := aws.ToString(g.instance.ImageId)
	output, err := g.EC2.DescribeImages(ctx, &ec2.DescribeImagesInput{ImageIds: []string{id}, IncludeDeprecated: aws.Bool(true)})
	g.image = firstOf("the image "+id, lo.FromPtr(output).Images, err)
	g.host = amifamily.HostOf(aws.ToString(g.image.value.Name))
}

func (g gatherer) readHardware(ctx context.Context) {
	output, err := g.EC2.DescribeInstanceTypes(ctx,
		&ec2.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{g.instance.InstanceType}})
	g.hardware = firstOf("the instance type", lo.FromPtr(output).InstanceTypes, err)
}

func (f *facts) tag(key string) string { return awsapi.TagValue(f.instance.Tags, key) }

// findClusterName trusts the tags first, since the user data is what may be wrong.
func (f *facts) findClusterName() string {
	if name := cmp.Or(f.tag("eks:cluster-name"), f.tag("eks:eks-cluster-name"), f.tag(awsapi.ClusterTag)); name != "" {
		return name
	}

	// An instance may have the ownership tags of several clusters, and then the user data chooses among them.
	inUserData := f.clusterNameInUserData()
	owners := lo.FilterMap(f.instance.Tags, func(tag types.Tag, _ int) (string, bool) {
		return strings.CutPrefix(aws.ToString(tag.Key), awsapi.OwnershipTag)
	})
	if slices.Contains(owners, inUserData) {
		return inUserData
	}
	return cmp.Or(lo.Min(owners), inUserData)
}

func (f *facts) clusterNameInUserData() string {
	node, _ := userdata.Inspect(f.userData.value) // checkUserData reports what is wrong with it
	if node.Placeholders || unknown.In(node.Cluster.Name) {
		return ""
	}
	return node.Cluster.Name
}

var errNoCluster = errors.New("neither the tags nor the user data name the cluster")

func (g gatherer) readCluster(ctx context.Context) {
	if g.clusterName == "" {
		g.cluster.err = cmp.Or(g.userData.err, errNoCluster)
		return
	}

	output, err := g.EKS.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &g.clusterName})
	g.cluster = factOf(lo.FromPtr(lo.FromPtr(output).Cluster), err)
}

const nodeGroupTag = "eks:nodegroup-name"

func (g gatherer) readNodeGroup(ctx context.Context) {
	if name := g.tag(nodeGroupTag); name != "" && g.clusterName != "" {
		output, err := g.EKS.DescribeNodegroup(ctx, &eks.DescribeNodegroupInput{ClusterName: &g.clusterName, NodegroupName: &name})
		g.nodeGroup = factOf(lo.FromPtr(lo.FromPtr(output).Nodegroup), err)
	}
}

// errNotShown is for what EC2 drops from its description of a terminated instance.
var errNotShown = errors.New("EC2 no longer shows this of a terminated instance")

func (f *facts) state() types.InstanceStateName { return lo.FromPtr(f.instance.State).Name }

func (f *facts) isTerminated() bool {
	return f.state() == types.InstanceStateNameTerminated || f.state() == types.InstanceStateNameShuttingDown
}
