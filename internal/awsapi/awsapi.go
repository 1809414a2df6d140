// Package awsapi holds what every AWS call of udgen shares: the loading of the
// configuration, filters, and errors in the user's terms.
package awsapi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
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
	if loaded.RetryMaxAttempts == 0 && loaded.RetryMode == "" {
		// The SDK's three attempts are few for an API that throttles per account.
		loaded.Retryer = func() aws.Retryer {
			return retry.NewStandard(func(o *retry.StandardOptions) { o.MaxAttempts, o.MaxBackoff = 6, 2*time.Second })
		}
	}
	if loaded.Region == "" {
		refuse := func(context.Context, middleware.InitializeInput, middleware.InitializeHandler) (middleware.InitializeOutput,
			middleware.Metadata, error) {
			return middleware.InitializeOutput{}, middleware.Metadata{}, errNoRegion
		}
		loaded.APIOptions = append(loaded.APIOptions, func(stack *middleware.Stack) error {
			return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("NoRegion", refuse), middleware.Before)
		})
	}
	return loaded, nil
}

// Error is a call to AWS that failed or fell short.
type Error struct {
	message string
	cause   error
}

func (e *Error) Error() string { return e.message }
func (e *Error) Unwrap() error { return e.cause }

// ErrNotFound marks a launch template, a version or an instance that does not exist.
var ErrNotFound = errors.New("not found")

// Is lets errors.Is tell a missing template or instance, whichever of its codes EC2 used.
func (e *Error) Is(target error) bool {
	code := Code(e.cause)
	return target == ErrNotFound && strings.Contains(code, "NotFound") &&
		(strings.HasPrefix(code, "InvalidLaunchTemplate") || strings.HasPrefix(code, "InvalidInstanceID"))
}

// Errorf makes an Error; %w works as in fmt.Errorf.
func Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &Error{err.Error(), err}
}

// Code is the error code that AWS answered with, or "".
func Code(err error) string {
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return answer.ErrorCode()
	}
	return ""
}

// Message is the text that AWS answered with, or "".
func Message(err error) string {
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return answer.ErrorMessage()
	}
	return ""
}

// Action is the IAM action of the call that failed, or "".
func Action(err error) string {
	if call, isCall := errors.AsType[*smithy.OperationError](err); isCall {
		return strings.ToLower(call.Service()) + ":" + call.Operation()
	}
	return ""
}

// IsDenial reports whether a code says that a permission is missing.
func IsDenial(code string) bool {
	return code == "UnauthorizedOperation" || strings.HasPrefix(code, "AccessDenied")
}

func isQuota(code string) bool {
	return slices.Contains([]string{
		"VcpuLimitExceeded", "MaxSpotInstanceCountExceeded", "MaxFleetCountExceeded", "InstanceLimitExceeded", "VolumeLimitExceeded",
		"PendingVerification",
	}, code)
}

// IsScarcity reports whether a code says that capacity or quota has run out.
func IsScarcity(code string) bool {
	return isQuota(code) || strings.HasPrefix(code, "Insufficient") ||
		slices.Contains([]string{"UnfulfillableCapacity", "Unsupported", "ReservationCapacityExceeded"}, code)
}

// Explain words an error of the SDK for the user. Others pass unchanged.
func Explain(err error) error {
	call, isCall := errors.AsType[*smithy.OperationError](err)
	if _, explained := errors.AsType[*Error](err); explained || !isCall {
		return err
	}
	action := Action(err)
	answer, answered := errors.AsType[smithy.APIError](err)
	var message string
	switch {
	case errors.Is(err, errNoRegion):
		message = errNoRegion.Error()
	case errors.Is(err, context.Canceled):
		message = action + " was interrupted"
	case strings.Contains(err.Error(), "get identity"):
		message = "no usable AWS credentials were found: log in (aws sso login), or pass --profile, " +
			"or set AWS_PROFILE or AWS_ACCESS_KEY_ID\n  cause: " + call.Err.Error()
	case errors.Is(err, context.DeadlineExceeded):
		message = action + " did not finish in time: raise --timeout"
	case answered:
		message = fmt.Sprintf("%s failed: %s: %s", action, answer.ErrorCode(), answer.ErrorMessage())
		if remedy := Remedy(answer.ErrorCode(), answer.ErrorMessage(), action); remedy != "" {
			message += "\n  hint: " + remedy
		}
	default:
		message = fmt.Sprintf("%s got no answer: %v", action, call.Err)
	}
	return &Error{message, err}
}

// Remedy says what helps against an error code, or is "".
func Remedy(code, message, action string) string {
	switch {
	case code == "AuthFailure.ServiceLinkedRoleCreationNotPermitted":
		return "the account lacks the role for spot: aws iam create-service-linked-role --aws-service-name spot.amazonaws.com"
	case IsDenial(code):
		// A fleet is often refused for another action than its own, such as iam:PassRole.
		if _, named, found := strings.Cut(message, "to perform: "); found {
			action, _, _ = strings.Cut(named, " ")
		}
		return "permission was denied: allow the IAM action " + action + " (docs/iam.md has the least policy)"
	case slices.Contains([]string{"AuthFailure", "InvalidClientTokenId", "UnrecognizedClientException", "RequestExpired"}, code) ||
		strings.HasPrefix(code, "ExpiredToken"):
		return "AWS does not accept the credentials: log in again, or check --profile"
	case code == "RequestLimitExceeded" || strings.HasPrefix(code, "Throttling"):
		return "AWS is throttling the account's requests: try again shortly"
	case code == "MaxTemplateLimitExceeded":
		return "the region's quota of launch templates is reached: udgen list shows udgen's own; " +
			"before you delete one, check that no Auto Scaling group or managed node group uses it"
	case isQuota(code):
		return "a quota of the account is reached: ask for more in Service Quotas, or use another instance family or capacity type"
	case IsScarcity(code):
		return "there is no capacity for this choice: add instance types or subnets in other zones; for spot, pass --fallback-on-demand"
	case code == "IdempotentParameterMismatch":
		return "this client token has already served another request: repeat that request, or use a new token"
	}
	return ""
}

// Filter makes one EC2 filter.
func Filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}

// TagFilters match all the tags; the value * matches any.
func TagFilters(tags map[string]string) []types.Filter {
	var filters []types.Filter
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if tags[key] == "*" {
			filters = append(filters, Filter("tag-key", key))
		} else {
			filters = append(filters, Filter("tag:"+key, tags[key]))
		}
	}
	return filters
}

// Pager is one of the SDK's paginators.
type Pager[Page, Options any] interface {
	HasMorePages() bool
	NextPage(ctx context.Context, options ...func(*Options)) (Page, error)
}

// All reads every page, empty ones included.
func All[Page, Options, Item any](ctx context.Context, pager Pager[Page, Options], items func(Page) []Item) ([]Item, error) {
	var all []Item
	for pager.HasMorePages() {
		page, err := pager.NextPage(ctx)
		if err != nil {
			return nil, Explain(err)
		}
		all = append(all, items(page)...)
	}
	return all, nil
}
