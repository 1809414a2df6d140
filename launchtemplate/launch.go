package launchtemplate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/udgen/udgen/internal/awsapi"
)

// ErrShortfall says that EC2 launched fewer instances than were asked for.
var ErrShortfall = errors.New("too few instances")

// Outcome is what a launch created. It is complete also after an error.
type Outcome struct {
	Template  Version    `json:"launchTemplate"`
	Instances []Instance `json:"instances"`
	// Errors are EC2's reasons for the choices that failed, even if others made up for them.
	Errors      []FleetError `json:"errors"`
	ClientToken string       `json:"clientToken"`
}

// FleetError is one of EC2's reasons, with every choice that it applied to.
type FleetError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Choices read like "spot m5.large in us-east-1a".
	Choices []string `json:"choices,omitempty"`
}

// replyGrace is how long a request in flight may go on after a cancellation.
// EC2 carries it out regardless, and only its reply names the instances.
const replyGrace = 15 * time.Second

// Launch ensures the plan's template, and launches its instances with an
// instant fleet.
func (c *Client) Launch(ctx context.Context, plan Plan) (Outcome, error) {
	if plan.Fleet == nil {
		return Outcome{}, errors.New("launchtemplate: Launch needs the result of a successful Plan")
	}
	l := launch{
		client: c, plan: plan, Outcome: Outcome{
			Instances: []Instance{}, Errors: []FleetError{}, ClientToken: aws.ToString(plan.Fleet.ClientToken),
		},
	}
	var err error
	l.Template, err = c.Ensure(ctx, plan.Template)
	if err == nil {
		err = l.run(ctx)
		l.fillZones(ctx)
	}
	return l.Outcome, err
}

type launch struct {
	Outcome
	client *Client
	plan   Plan
}

// run derives each new token from the first, so a repeat takes the same steps
// and gets the same replies.
func (l *launch) run(ctx context.Context) error {
	base := *l.plan.Fleet
	base.LaunchTemplateConfigs = slices.Clone(base.LaunchTemplateConfigs)
	base.LaunchTemplateConfigs[0].LaunchTemplateSpecification = &types.FleetLaunchTemplateSpecificationRequest{
		LaunchTemplateId: &l.Template.ID, Version: aws.String(strconv.FormatInt(l.Template.Version, 10)),
	}
	wanted := int(aws.ToInt32(base.TargetCapacitySpecification.TotalTargetCapacity))
	capacity, token := CapacityType(base.TargetCapacitySpecification.DefaultTargetCapacityType), l.ClientToken
	for attempt := 0; ; attempt++ {
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("stopped with %d of %d instances launched: %w", len(l.Instances), wanted, err)
		}
		reply, err := l.send(ctx, fleetFor(base, capacity, wanted-len(l.Instances), token))
		if code := awsapi.Code(err); awsapi.IsScarcity(code) { // EC2 says this in an error or in a reply
			reply, err = &ec2.CreateFleetOutput{
				Errors: []types.CreateFleetError{{ErrorCode: &code, ErrorMessage: aws.String(awsapi.Message(err))}},
			}, nil
		}
		if err == nil && len(reply.Instances)+len(reply.Errors) == 0 {
			err = awsapi.Errorf("the reply to ec2:CreateFleet names neither an instance nor an error")
		}
		if err != nil {
			if !isPassing(awsapi.Code(err), awsapi.Message(err)) || attempt >= consistencyAttempts {
				return l.salvage(ctx, err)
			}
			// The request was refused whole, so its token is as good as new.
			_ = l.client.pause(ctx, attempt)
			continue
		}
		l.record(reply, capacity)
		if len(l.Instances) >= wanted {
			return nil
		}
		// An attempt that EC2 has worked on uses up its token, whatever it launched.
		token = digest(token, "next")
		// Beside a profile that it does not see yet, EC2 also reports a lack of capacity.
		isBehind := slices.ContainsFunc(reply.Errors, func(failure types.CreateFleetError) bool {
			return isPassing(aws.ToString(failure.ErrorCode), aws.ToString(failure.ErrorMessage))
		})
		switch {
		case attempt < consistencyAttempts && (isBehind || len(reply.Errors) > 0 && !slices.ContainsFunc(reply.Errors, isLasting)):
			_ = l.client.pause(ctx, attempt)
		case capacity == Spot && l.plan.fallback && !isBehind:
			capacity = OnDemand
		default:
			return awsapi.Errorf("%w: EC2 launched %d of %d", ErrShortfall, len(l.Instances), wanted)
		}
	}
}

// isPassing reports whether an error only means that EC2 has yet to see a new
// template or instance profile.
func isPassing(code, message string) bool {
	return isTemplateMissing(code) || (code == "InvalidParameterValue" && strings.Contains(message, "Invalid IAM Instance Profile"))
}

// isLasting is false for throttling too, since the SDK does not look inside a reply.
func isLasting(failure types.CreateFleetError) bool {
	code := aws.ToString(failure.ErrorCode)
	return !isPassing(code, aws.ToString(failure.ErrorMessage)) && code != "RequestLimitExceeded" && code != "InternalError"
}

func (l *launch) send(ctx context.Context, input *ec2.CreateFleetInput) (*ec2.CreateFleetOutput, error) {
	patient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(replyGrace, cancel) })()
	return l.client.Instances.CreateFleet(patient, input)
}

// salvage looks for the instances of a request whose reply never came.
func (l *launch) salvage(ctx context.Context, failure error) error {
	explained := awsapi.Explain(failure)
	response, answered := errors.AsType[*awshttp.ResponseError](failure)
	if code := awsapi.Code(failure); code != "" {
		l.Errors = append(l.Errors, FleetError{Code: code, Message: awsapi.Message(failure)})
	}
	refused := answered && response.HTTPStatusCode()/100 == 4
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), replyGrace)
	defer cancel()
	// Even a refusal may follow an attempt that took effect, or an earlier run with this token.
	found, err := l.client.describeInstances(ctx, awsapi.Filter("tag:"+launchTag, digest(l.ClientToken)))
	for _, instance := range found {
		if awsapi.TagValue(instance.Tags, launchTag) == digest(l.ClientToken) {
			l.add(instanceOf(instance))
		}
	}
	if refused && (err != nil || len(l.Instances) == 0) {
		return explained
	}
	return awsapi.Errorf("%w\n  instances may have been launched: to get them all and none twice, "+
		"run the same command with --client-token %s", explained, l.ClientToken)
}

// fillZones asks for the zones that the fleet's reply left out. They are only
// for show, so a failure leaves them empty.
func (l *launch) fillZones(ctx context.Context) {
	if !slices.ContainsFunc(l.Instances, func(instance Instance) bool { return instance.Zone == "" }) {
		return
	}
	described, _ := l.client.instancesByID(ctx, idsOfInstances(l.Instances))
	for i, instance := range l.Instances {
		l.Instances[i].Zone = cmp.Or(instance.Zone, instanceOf(described[instance.ID]).Zone)
	}
}

func (l *launch) add(instance Instance) {
	if !slices.ContainsFunc(l.Instances, func(other Instance) bool { return other.ID == instance.ID }) {
		l.Instances = append(l.Instances, instance)
	}
}

func (l *launch) choice(chosen *types.LaunchTemplateAndOverridesResponse) (instanceType, zone string) {
	if chosen == nil || chosen.Overrides == nil {
		return "", ""
	}
	return string(chosen.Overrides.InstanceType),
		cmp.Or(aws.ToString(chosen.Overrides.AvailabilityZone), l.plan.zones[aws.ToString(chosen.Overrides.SubnetId)])
}

func (l *launch) record(reply *ec2.CreateFleetOutput, capacity CapacityType) {
	for _, launched := range reply.Instances {
		instanceType, zone := l.choice(launched.LaunchTemplateAndOverrides)
		for _, id := range launched.InstanceIds {
			l.add(Instance{ID: id, Type: cmp.Or(string(launched.InstanceType), instanceType), CapacityType: capacity, Zone: zone})
		}
	}
	for _, failure := range reply.Errors {
		code, message := aws.ToString(failure.ErrorCode), aws.ToString(failure.ErrorMessage)
		i := slices.IndexFunc(l.Errors, func(known FleetError) bool { return known.Code == code })
		if i < 0 {
			i, l.Errors = len(l.Errors), append(l.Errors, FleetError{Code: code, Hint: awsapi.Remedy(code, message, "ec2:RunInstances")})
		}
		group := &l.Errors[i]
		group.Message = cmp.Or(group.Message, message)
		instanceType, zone := l.choice(failure.LaunchTemplateAndOverrides)
		if choice := strings.TrimSuffix(fmt.Sprintf("%s %s in %s", capacity, instanceType, zone), " in "); instanceType != "" &&
			!slices.Contains(group.Choices, choice) {
			group.Choices = append(group.Choices, choice)
		}
	}
}
