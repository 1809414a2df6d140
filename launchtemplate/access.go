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
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
)

// access is what was found of the nodes' right to join. The check is advice, so its own failure is no error.
type access struct {
	profile *iamtypes.InstanceProfile
	entry   *ekstypes.AccessEntry
	failure error
}

// roleARN is "" if the profile has no role, or was not found.
func (a access) roleARN() string {
	if a.profile == nil || len(a.profile.Roles) == 0 {
		return ""
	}
	return aws.ToString(a.profile.Roles[0].Arn)
}

// findProfile finds the instance profile, and then the access entry of its role.
func (b *builder) findProfile(ctx context.Context, cluster string) error {
	if b.Spec.Role != "" {
		profile, err := b.client.profileOfRole(ctx, b.Spec.Role)
		if err != nil {
			return err
		}
		b.roleProfile = profile
		b.access.profile = profile
	}

	if name := nameOf(b.Spec.InstanceProfile); name != "" && !b.TrustIDs {
		output, err := b.client.IAM.GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: &name})
		b.access = access{profile: lo.FromPtr(output).InstanceProfile, failure: err}
	}

	if role := b.access.roleARN(); role != "" {
		input := &eks.DescribeAccessEntryInput{ClusterName: &cluster, PrincipalArn: &role}
		output, err := b.client.EKS.DescribeAccessEntry(ctx, input, func(o *eks.Options) { o.RetryMaxAttempts = 1 })
		b.access.entry = lo.FromPtr(output).AccessEntry
		b.access.failure = err
	}
	return nil
}

// checkAccess warns if the nodes' role cannot authenticate, or may soon be unable to.
func (b *builder) checkAccess() {
	place := at("instanceProfile")
	if b.Spec.Role != "" {
		place = at("role")
	}

	profile := b.access.profile
	if profile != nil && ownerOf(*profile) == madeByKarpenter {
		b.Warnf(place, finding.ProfileTemporary, "the instance profile %s is Karpenter's, which deletes it once it is unused",
			aws.ToString(profile.InstanceProfileName)).
			Hint("create a profile of your own for the role")
	}

	switch {
	case awsapi.Code(b.access.failure) == "NoSuchEntity":
		b.Warnf(place, finding.LaunchNoMatch, "IAM has no instance profile %q, or does not show it yet", b.Spec.InstanceProfile).
			Hint("check its name, and the account")
	case profile != nil && b.access.roleARN() == "":
		b.Warnf(place, finding.AccessEntry, "the instance profile has no role, so the nodes cannot join").
			Hint("run aws iam add-role-to-instance-profile")
	case b.access.failure != nil:
		b.reportUnreadEntry(place)
	case b.access.entry != nil:
		b.checkEntryType(place)
	}
}

// reportUnreadEntry is for an access entry that does not exist, or that could not be asked for.
func (b *builder) reportUnreadEntry(place finding.Place) {
	role := b.access.roleARN()
	isMissing := awsapi.IsMissingInEKS(b.access.failure)
	mode := lo.FromPtr(lo.FromPtr(b.cluster).AccessConfig).AuthenticationMode
	takesNoEntries := mode == "" || mode == ekstypes.AuthenticationModeConfigMap
	dependsOnAWSAuth := b.cluster != nil && (isMissing || takesNoEntries)

	switch {
	case isMissing && mode == ekstypes.AuthenticationModeApi:
		b.Warnf(place, finding.AccessEntry, "the cluster uses access entries only and has none for %s, so the nodes cannot join", role).
			Hint("%s", awsapi.CreateAccessEntry(b.Config.Cluster.Name, role, b.wantedEntryType()))
	case dependsOnAWSAuth:
		// That ConfigMap may have the role, and no call to AWS reads it.
	default:
		reason, _, _ := strings.Cut(awsapi.Explain(b.access.failure).Error(), "\n")
		b.Notef(place, finding.AccessEntry, "cannot check that the nodes' role has an access entry: %s", reason).
			Hint("without one, the nodes cannot join")
	}
}

func (b *builder) wantedEntryType() string {
	if b.Config.Family.IsWindows() {
		return awsapi.EntryEC2Windows
	}
	return awsapi.EntryEC2Linux
}

func (b *builder) checkEntryType(place finding.Place) {
	found := aws.ToString(b.access.entry.Type)
	if wanted := b.wantedEntryType(); !b.mayJoinWith(found) {
		b.Warnf(place, finding.AccessEntry, "the access entry of %s has the type %s, and these nodes need %s",
			b.access.roleARN(), found, wanted).
			Hint("%s", awsapi.UseAnotherRole(b.Config.Cluster.Name, wanted))
	}
}

func (b *builder) mayJoinWith(entryType string) bool {
	switch entryType {
	case "", b.wantedEntryType():
		return true
	case awsapi.EntryEC2:
		return !b.Config.Family.IsWindows()
	case awsapi.EntryEC2Windows:
		return !family.Of(b.Config.Family).IsGenerated() // a Custom image may be Windows
	}
	return false
}
