// Package awsapi holds what every AWS call of udgen shares: the loading of the
// configuration, filters, and errors in the user's terms.
package awsapi

import (
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/middleware"
)

var errNoRegion = errors.New("no AWS region is set: pass --region, or set AWS_REGION or a region in the profile")

// Load reads the SDK's usual configuration. It opens no connection, and a
// missing region is an error only when a call is made.
func Load(ctx context.Context, region, profile string) (aws.Config, error) {
	loaded, err := config.LoadDefaultConfig(ctx, config.WithRegion(region), config.WithSharedConfigProfile(profile))
	if err != nil {
		return loaded, &Error{message: "cannot load the AWS configuration: " + err.Error(), cause: err}
	}

	if hasOwnRetries := loaded.RetryMaxAttempts != 0 || loaded.RetryMode != ""; !hasOwnRetries {
		loaded.Retryer = newRetryer
	}
	if loaded.Region == "" {
		loaded.APIOptions = append(loaded.APIOptions, refuseForNoRegion)
	}
	return loaded, nil
}

// newRetryer tries more often than the SDK, whose three attempts are few for an API that throttles per account.
func newRetryer() aws.Retryer {
	return retry.NewStandard(func(options *retry.StandardOptions) {
		options.MaxAttempts = 6
		options.MaxBackoff = 2 * time.Second
	})
}

func refuseForNoRegion(stack *middleware.Stack) error {
	refuse := func(context.Context, middleware.InitializeInput, middleware.InitializeHandler) (
		middleware.InitializeOutput, middleware.Metadata, error,
	) {
		return middleware.InitializeOutput{}, middleware.Metadata{}, errNoRegion
	}
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("NoRegion", refuse), middleware.Before)
}
