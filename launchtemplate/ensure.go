package launchtemplate

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/present"
	"github.com/udgen/udgen/userdata"
)

// Version is one version of a launch template.
type Version struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version int64  `json:"version"`
	// Changed says that this call made the version.
	Changed bool `json:"changed"`
	Default bool `json:"default"`
	// Findings are EC2's own warnings about the content.
	Findings userdata.Findings `json:"-"`
}

// errNotYet says that EC2 has not caught up with a change.
var errNotYet = errors.New("EC2 does not show the launch template yet")

func isTemplateMissing(code string) bool {
	return strings.HasPrefix(code, "InvalidLaunchTemplate") && strings.Contains(code, "NotFound")
}

// Ensure creates the template, or adds a version if its latest differs, and
// otherwise writes nothing.
func (c *Client) Ensure(ctx context.Context, template Template) (Version, error) {
	if template.Input == nil {
		return Version{}, errors.New("launchtemplate: Ensure needs a Template from a successful Build")
	}

	unlock, err := c.lock(ctx, aws.ToString(template.Input.LaunchTemplateName))
	if err != nil {
		return Version{}, err
	}
	defer unlock()

	isKnownToExist := false
	for attempt := 0; ; attempt++ {
		version, err := c.ensureOnce(ctx, template.Input, isKnownToExist)
		if !isBehind(err) || attempt == consistencyAttempts {
			return version, awsapi.Explain(err)
		}

		// Someone else has won a race, and their work is not visible yet.
		if awsapi.Code(err) == "InvalidLaunchTemplateName.AlreadyExistsException" {
			isKnownToExist = true
		}
		if err := c.pause(ctx, attempt); err != nil {
			return version, err
		}
	}
}

// isBehind reports whether an error only means that EC2 does not show a change yet, udgen's own or someone else's.
func isBehind(err error) bool {
	code := awsapi.Code(err)
	hasLostRace := code == "IdempotentParameterMismatch" || strings.Contains(code, "AlreadyExists")
	return hasLostRace || isTemplateMissing(code) || errors.Is(err, errNotYet)
}

func (c *Client) ensureOnce(ctx context.Context, input *ec2.CreateLaunchTemplateInput, isKnownToExist bool) (Version, error) {
	existing, err := c.findTemplate(ctx, aws.ToString(input.LaunchTemplateName))
	switch {
	case err != nil:
		return Version{}, err
	case existing == nil && isKnownToExist:
		return Version{}, errNotYet
	case existing == nil:
		return c.createTemplate(ctx, input)
	}

	latest, err := c.findVersion(ctx, aws.ToString(existing.LaunchTemplateId), "$Latest")
	if err != nil {
		return Version{}, err
	}

	number := aws.ToInt64(latest.VersionNumber)
	if holds(latest, input) {
		return versionOf(existing, number), nil
	}
	return c.addVersion(ctx, existing, number, input)
}

func (c *Client) createTemplate(ctx context.Context, input *ec2.CreateLaunchTemplateInput) (Version, error) {
	request := *input // the SDK writes its client token into it
	output, err := c.Templates.CreateLaunchTemplate(ctx, &request)
	if err != nil {
		return Version{}, err
	}
	return newVersionOf(output.LaunchTemplate, 1, output.Warning), nil
}

func (c *Client) addVersion(
	ctx context.Context, template *types.LaunchTemplate, latest int64, input *ec2.CreateLaunchTemplateInput,
) (Version, error) {
	// Processes that make the same change at once send the same token, and get one version.
	token := digest(aws.ToString(template.LaunchTemplateId), strconv.FormatInt(latest, 10), aws.ToString(input.VersionDescription))

	output, err := c.Templates.CreateLaunchTemplateVersion(ctx, &ec2.CreateLaunchTemplateVersionInput{
		LaunchTemplateId:   template.LaunchTemplateId,
		LaunchTemplateData: input.LaunchTemplateData,
		VersionDescription: input.VersionDescription,
		ClientToken:        &token,
	})
	if err != nil {
		return Version{}, err
	}
	if output.LaunchTemplateVersion == nil {
		return Version{}, errNotYet
	}

	return newVersionOf(template, aws.ToInt64(output.LaunchTemplateVersion.VersionNumber), output.Warning), nil
}

func versionOf(template *types.LaunchTemplate, number int64) Version {
	if template == nil {
		return Version{Version: number}
	}

	return Version{
		ID:      aws.ToString(template.LaunchTemplateId),
		Name:    aws.ToString(template.LaunchTemplateName),
		Version: number,
		Default: aws.ToInt64(template.DefaultVersionNumber) == number,
	}
}

// newVersionOf is for a version that this call has made.
func newVersionOf(template *types.LaunchTemplate, number int64, warning *types.ValidationWarning) Version {
	var r finding.Report
	for _, fault := range lo.FromPtr(warning).Errors {
		r.Warnf(at(), finding.EC2Warning, "EC2 accepted the template, but warns: %s: %s",
			aws.ToString(fault.Code), aws.ToString(fault.Message)).
			Hint("a launch from it may fail")
	}

	version := versionOf(template, number)
	version.Changed = true
	version.Findings = present.Findings(&r)
	return version
}

func isTemplateID(nameOrID string) bool {
	rest, found := strings.CutPrefix(nameOrID, "lt-")
	isHex := rest != "" && strings.Trim(rest, "0123456789abcdef") == ""
	return found && isHex
}

func (c *Client) describeTemplates(ctx context.Context, input *ec2.DescribeLaunchTemplatesInput) ([]types.LaunchTemplate, error) {
	pager := ec2.NewDescribeLaunchTemplatesPaginator(c.Templates, input)
	return awsapi.All(ctx, pager, func(page *ec2.DescribeLaunchTemplatesOutput) []types.LaunchTemplate { return page.LaunchTemplates })
}

// findTemplate returns nil if there is none, and refuses one that is not udgen's.
func (c *Client) findTemplate(ctx context.Context, nameOrID string) (*types.LaunchTemplate, error) {
	input := &ec2.DescribeLaunchTemplatesInput{LaunchTemplateNames: []string{nameOrID}}
	if isTemplateID(nameOrID) {
		input = &ec2.DescribeLaunchTemplatesInput{LaunchTemplateIds: []string{nameOrID}}
	}

	templates, err := c.describeTemplates(ctx, input)
	switch {
	case err != nil && !isTemplateMissing(awsapi.Code(err)):
		return nil, err
	case len(templates) == 0:
		return nil, nil
	case !isOurs(templates[0].Tags):
		return nil, present.Refuse(finding.Place{}, finding.NotOwned, "pass another --template-name, or use the tool that made it",
			"the launch template %s lacks the tags %s and %s, so udgen leaves it alone", nameOrID, clusterTag, groupTag)
	}
	return &templates[0], nil
}

func (c *Client) findVersion(ctx context.Context, nameOrID, version string) (types.LaunchTemplateVersion, error) {
	input := &ec2.DescribeLaunchTemplateVersionsInput{Versions: []string{version}}
	if isTemplateID(nameOrID) {
		input.LaunchTemplateId = &nameOrID
	} else {
		input.LaunchTemplateName = &nameOrID
	}

	versions, err := awsapi.All(ctx, ec2.NewDescribeLaunchTemplateVersionsPaginator(c.Templates, input),
		func(page *ec2.DescribeLaunchTemplateVersionsOutput) []types.LaunchTemplateVersion {
			return page.LaunchTemplateVersions
		})
	if err != nil {
		return types.LaunchTemplateVersion{}, err
	}
	if len(versions) == 0 {
		return types.LaunchTemplateVersion{}, errNotYet
	}
	return versions[len(versions)-1], nil
}

// SetDefault makes a version from Ensure the template's default, unless it is.
func (c *Client) SetDefault(ctx context.Context, version Version) error {
	if version.Default {
		return nil
	}

	for attempt := 0; ; attempt++ {
		_, err := c.Templates.ModifyLaunchTemplate(ctx, &ec2.ModifyLaunchTemplateInput{
			LaunchTemplateId: &version.ID,
			DefaultVersion:   aws.String(strconv.FormatInt(version.Version, 10)),
		})
		if !isTemplateMissing(awsapi.Code(err)) || attempt == consistencyAttempts {
			return awsapi.Explain(err)
		}

		if err := c.pause(ctx, attempt); err != nil {
			return err
		}
	}
}

// Delete deletes one of udgen's templates with all its versions. It returns
// false if there is none. If confirm is not nil, its error stops the deletion.
func (c *Client) Delete(ctx context.Context, nameOrID string, confirm func(latest Version) error) (bool, error) {
	template, err := c.findTemplate(ctx, nameOrID)
	if err != nil || template == nil {
		return false, err
	}

	if confirm != nil {
		latest := versionOf(template, aws.ToInt64(template.LatestVersionNumber))
		if err := confirm(latest); err != nil {
			return false, err
		}
	}

	_, err = c.Templates.DeleteLaunchTemplate(ctx, &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: template.LaunchTemplateId})
	if isTemplateMissing(awsapi.Code(err)) { // an earlier attempt's reply was lost
		return true, nil
	}
	return err == nil, awsapi.Explain(err)
}
