package doctor

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/samber/lo"
)

// decidedByAutoMode are the checks of what AWS chooses for an Auto Mode node: its image, user data, tags and CNI.
// Its role has a smaller policy on purpose, as the node does not ask EC2 for its name.
var decidedByAutoMode = []string{"user-data", "metadata-options", "version-skew", "ownership-tag", "node-policy", "cni-policy"}

func (f *facts) isAutoMode() bool { return aws.ToBool(lo.FromPtr(f.instance.Operator).Managed) }

func (f *facts) checkAutoMode() Check {
	if !f.isAutoMode() {
		return Check{}
	}
	return say(OK, "EKS Auto Mode manages this instance, so what AWS chooses for it is not checked")
}

// withAutoModePolicy completes the advice to create an access entry.
func (f *facts) withAutoModePolicy(advice string) string {
	if !f.isAutoMode() {
		return advice
	}
	return advice + "; then associate AmazonEKSAutoNodePolicy with it"
}

// unlessAutoMode replaces advice on the user data or the node policy, neither of which the user of Auto Mode can follow.
func (f *facts) unlessAutoMode(advice string) string {
	if !f.isAutoMode() {
		return advice
	}
	return "read the other checks, and the events of the node's NodeClass and NodeClaim"
}
