package doctor

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/awsapi"
)

func (f *facts) profileName() string {
	return path.Base("/" + aws.ToString(lo.FromPtr(f.instance.IamInstanceProfile).Arn))
}

func (f *facts) role() iamtypes.Role { return lo.FirstOrEmpty(f.profile.value.Roles) }

// lacksRole says that checkProfile has failed, so that the checks of the role do not apply.
func (f *facts) lacksRole() bool {
	hasIAMAnswered := f.profile.err == nil || awsapi.Code(f.profile.err) == "NoSuchEntity"
	return hasIAMAnswered && f.role().Arn == nil
}

func (g gatherer) readProfile(ctx context.Context) {
	if g.instance.IamInstanceProfile == nil {
		if g.isTerminated() {
			g.profile.err = errNotShown
		}
		return
	}

	output, err := g.IAM.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: new(g.profileName())})
	g.profile = factOf(lo.FromPtr(lo.FromPtr(output).InstanceProfile), err)
}

func (f *facts) authentication() ekstypes.AuthenticationMode {
	return lo.FromPtr(f.cluster.value.AccessConfig).AuthenticationMode
}

func (f *facts) hasEntries() bool {
	return f.authentication() != "" && f.authentication() != ekstypes.AuthenticationModeConfigMap
}

func (g gatherer) readAccessEntry(ctx context.Context) {
	if g.role().Arn != nil && g.hasEntries() {
		output, err := g.EKS.DescribeAccessEntry(ctx,
			&eks.DescribeAccessEntryInput{ClusterName: &g.clusterName, PrincipalArn: g.role().Arn})
		g.entry = factOf(lo.FromPtr(lo.FromPtr(output).AccessEntry), err)
	}
}

func (g gatherer) readPolicies(ctx context.Context) {
	if g.role().Arn == nil {
		return
	}

	pager := iam.NewListAttachedRolePoliciesPaginator(g.IAM, &iam.ListAttachedRolePoliciesInput{RoleName: g.role().RoleName})
	g.policies = factOf(awsapi.All(ctx, pager, func(page *iam.ListAttachedRolePoliciesOutput) []string {
		return lo.Map(page.AttachedPolicies, func(policy iamtypes.AttachedPolicy, _ int) string { return aws.ToString(policy.PolicyName) })
	}))
}

// permission is an action that a node needs, with AWS's policies that allow it.
type permission struct {
	action   string
	policies []string
}

var (
	toDescribe = permission{action: "ec2:DescribeInstances", policies: []string{"AmazonEKSWorkerNodePolicy"}}
	toPull     = permission{
		action:   "ecr:BatchGetImage",
		policies: []string{"AmazonEC2ContainerRegistryPullOnly", "AmazonEC2ContainerRegistryReadOnly"},
	}
)

// simulate is needed only for a role without AWS's policies, as others may allow the same.
func (g gatherer) simulate(ctx context.Context) {
	hasAWSPolicies := lo.Some(g.policies.value, toDescribe.policies) && lo.Some(g.policies.value, toPull.policies)
	if g.role().Arn == nil || hasAWSPolicies {
		return
	}

	output, err := g.IAM.SimulatePrincipalPolicy(ctx, &iam.SimulatePrincipalPolicyInput{
		PolicySourceArn: g.role().Arn, ActionNames: []string{toDescribe.action, toPull.action},
	}, func(o *iam.Options) { o.RetryMaxAttempts = 2 })
	g.simulated = factOf(lo.FromPtr(output).EvaluationResults, err)
}

func (f *facts) checkProfile() Check {
	switch {
	case !f.lacksRole() && f.profile.err != nil:
		return cannotTell(f.profile.err)
	case f.instance.IamInstanceProfile == nil:
		return say(Failed, "it has no instance profile, so it cannot authenticate").
			hint("give the launch template one with the nodes' role")
	case f.profile.err != nil:
		return say(Failed, "its instance profile %s no longer exists", f.profileName()).
			hint("create one of your own: Karpenter deletes those that it made once it no longer uses them")
	case f.lacksRole():
		return say(Failed, "its instance profile %s has no role", f.profileName()).hint("run aws iam add-role-to-instance-profile")
	}
	return say(OK, "%s has the role %s", f.profileName(), aws.ToString(f.role().RoleName))
}

// wantedEntryType is the type of access entry that gives this node the user name that it needs.
func (f *facts) wantedEntryType() string {
	switch {
	case f.isWindows():
		return awsapi.EntryEC2Windows
	case f.isNamedByID:
		return awsapi.EntryEC2
	}
	return awsapi.EntryEC2Linux
}

func (f *facts) checkAccessEntry() Check {
	role := f.role()
	isMissing := awsapi.IsMissingInEKS(f.entry.err)

	switch {
	case f.lacksRole():
		return Check{}
	case f.profile.err != nil || f.cluster.err != nil:
		return cannotTell(f.profile.err, f.cluster.err)
	case isMissing && f.authentication() == ekstypes.AuthenticationModeApi:
		return say(Failed, "the cluster uses access entries only, and has none for %s", aws.ToString(role.Arn)).
			hint("%s", f.withAutoModePolicy(awsapi.CreateAccessEntry(f.clusterName, aws.ToString(role.Arn), f.wantedEntryType())))
	case isMissing || !f.hasEntries():
		return say(Unknown, "the role has no access entry, so aws-auth must map it, and no call to AWS reads that").
			hint("in kubectl -n kube-system get configmap aws-auth -o yaml, look for the role %s, with no path in its ARN",
				aws.ToString(role.RoleName))
	case f.entry.err != nil:
		return cannotTell(f.entry.err)
	}
	return f.checkExistingEntry()
}

// checkExistingEntry never advises removing the entry, which all the nodes with this role share.
func (f *facts) checkExistingEntry() Check {
	entry := f.entry.value
	found := aws.ToString(entry.Type)
	wanted := f.wantedEntryType()

	if found != wanted {
		status := sureIf(f.isKeptOutBy(found))
		return say(status, "the role's access entry has the type %s, and this node needs %s", found, wanted).
			hint("%s", f.withAutoModePolicy(awsapi.UseAnotherRole(f.clusterName, wanted)))
	}

	if entry.CreatedAt != nil && aws.ToTime(f.role().CreateDate).After(*entry.CreatedAt) {
		return say(Warning, "the role is newer than its access entry, which may be bound to an earlier role of that name").
			hint("if any node with this role is Ready, the entry works, so leave it; recreate it only if none is")
	}
	return say(OK, "the role has an access entry of the type %s", wanted)
}

// isKeptOutBy says that an entry of another type than the wanted one is sure to give the node the wrong user name.
func (f *facts) isKeptOutBy(entryType string) bool {
	switch entryType {
	case awsapi.EntryStandard:
		return true
	case awsapi.EntryEC2:
		return f.asksEC2()
	case awsapi.EntryEC2Linux, awsapi.EntryEC2Windows: // these two give the same name
		return f.wantedEntryType() == awsapi.EntryEC2
	}
	return false
}

func (f *facts) checkPermission(p permission, ifDenied Status, effect string) Check {
	result, isSimulated := lo.Find(f.simulated.value, func(r iamtypes.EvaluationResult) bool {
		return aws.ToString(r.EvalActionName) == p.action
	})
	attached := lo.Intersect(f.policies.value, p.policies)

	switch {
	case f.lacksRole():
		return Check{}
	case len(attached) > 0:
		return say(OK, "the role has %s", attached[0])
	case result.EvalDecision == iamtypes.PolicyEvaluationDecisionTypeAllowed:
		return say(OK, "the role's policies allow %s", p.action)
	case isSimulated && len(result.MissingContextValues) == 0:
		return say(ifDenied, "the role's policies do not allow %s, %s", p.action, effect).hint("attach %s", p.policies[0])
	case isSimulated:
		return say(Unknown, "whether the role is allowed %s depends on %s", p.action, strings.Join(result.MissingContextValues, ", "))
	case f.profile.err == nil && f.policies.err == nil:
		return say(Unknown, "the role lacks %s, and its other policies could not be simulated", p.policies[0]).
			hint("attach it, or allow iam:SimulatePrincipalPolicy")
	}
	return cannotTell(f.profile.err, f.policies.err, f.simulated.err)
}

func (f *facts) checkNodePolicy() Check {
	return f.checkPermission(toDescribe, sureIf(f.asksEC2()), "with which the node finds its name")
}

func (f *facts) checkECRPolicy() Check {
	return f.checkPermission(toPull, Warning, "so the network add-ons cannot start")
}

func (f *facts) checkCNIPolicy() Check {
	const policy = "AmazonEKS_CNI_Policy"
	switch {
	case f.lacksRole():
		return Check{}
	case f.profile.err != nil || f.policies.err != nil:
		return cannotTell(f.profile.err, f.policies.err)
	case slices.Contains(f.policies.value, policy) && !f.isIPv6Cluster():
		return say(OK, "the role has %s", policy)
	}
	return say(Unknown, "the role has none of AWS's policies for this cluster's CNI, which may have a role of its own").
		hint("if the node joins and stays NotReady, read the log of aws-node")
}
