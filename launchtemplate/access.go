package launchtemplate

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
)

// access is what was found of the nodes' right to join. The check is advice, so its own failure is no error.
type access struct {
	profile *iamtypes.InstanceProfile
	entry   *ekstypes.AccessEntry
	failure error
}

func isKarpenters(profile iamtypes.InstanceProfile) bool {
	return strings.HasPrefix(aws.ToString(profile.Path), "/karpenter/")
}

func (b *builder) findProfile(ctx context.Context, cluster string) (err error) {
	if b.Spec.Role != "" {
		b.profile, err = b.client.profileOfRole(ctx, b.Spec.Role)
	}
	b.access.profile = b.profile
	if name := nameOf(b.Spec.InstanceProfile); name != "" && !b.TrustIDs {
		output, err := b.client.IAM.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: &name})
		b.access = access{profile: lo.FromPtr(output).InstanceProfile, failure: err}
	}
	if profile := b.access.profile; profile != nil && len(profile.Roles) > 0 {
		output, err := b.client.EKS.DescribeAccessEntry(ctx,
			&eks.DescribeAccessEntryInput{ClusterName: &cluster, PrincipalArn: profile.Roles[0].Arn},
			func(o *eks.Options) { o.RetryMaxAttempts = 1 })
		b.access.entry, b.access.failure = lo.FromPtr(output).AccessEntry, err
	}
	return err
}

// checkAccess warns if the nodes' role cannot authenticate, or may soon be unable to.
func (b *builder) checkAccess() {
	place, profile, failure := at(lo.Ternary(b.Spec.Role != "", "role", "instanceProfile")), b.access.profile, b.access.failure
	if profile != nil && isKarpenters(*profile) {
		b.Warnf(place, diag.ProfileTemporary, "the instance profile %s is Karpenter's, which deletes it once it is unused",
			aws.ToString(profile.InstanceProfileName)).Hint("create a profile of your own for the role")
	}
	mode := lo.FromPtr(lo.FromPtr(b.cluster).AccessConfig).AuthenticationMode
	wanted, role := "EC2_LINUX", aws.ToString(lo.FirstOrEmpty(lo.FromPtr(profile).Roles).Arn)
	if b.Config.Family.IsWindows() {
		wanted = "EC2_WINDOWS"
	}
	create := awsapi.CreateAccessEntry(b.Config.Cluster.Name, role, wanted)
	switch found, isMissing := aws.ToString(lo.FromPtr(b.access.entry).Type), awsapi.IsMissingInEKS(failure); {
	case awsapi.Code(failure) == "NoSuchEntity":
		b.Warnf(place, diag.LaunchNoMatch, "IAM has no instance profile %q, or does not show it yet", b.Spec.InstanceProfile).
			Hint("check its name, and the account")
	case profile != nil && role == "":
		b.Warnf(place, diag.AccessEntry, "the instance profile has no role, so the nodes cannot join").
			Hint("run aws iam add-role-to-instance-profile")
	case isMissing && mode == ekstypes.AuthenticationModeApi:
		b.Warnf(place, diag.AccessEntry, "the cluster uses access entries only and has none for %s, so the nodes cannot join", role).
			Hint("%s", create)
	case failure != nil && b.cluster != nil && (isMissing || mode == "" || mode == ekstypes.AuthenticationModeConfigMap):
		// aws-auth may have the role, and no call to AWS reads that.
	case failure != nil:
		reason, _, _ := strings.Cut(awsapi.Explain(failure).Error(), "\n")
		b.Notef(place, diag.AccessEntry, "cannot check that the nodes' role has an access entry: %s", reason).
			Hint("without one, the nodes cannot join")
	case found == "" || found == wanted || (found == "EC2" && wanted == "EC2_LINUX"):
	case found != "EC2_WINDOWS" || family.Of(b.Config.Family).IsGenerated(): // a Custom image may be Windows
		b.Warnf(place, diag.AccessEntry, "the access entry of %s has the type %s, and these nodes need %s", role, found, wanted).
			Hint("%s", awsapi.UseAnotherRole(b.Config.Cluster.Name, wanted))
	}
}
