package launchtemplate

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/findings"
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
	created := false
	for attempt := 0; ; attempt++ {
		version, err := c.ensure(ctx, template.Input, created)
		code := awsapi.Code(err)
		// Someone else has won a race, and their work is not visible yet.
		created = created || code == "InvalidLaunchTemplateName.AlreadyExistsException"
		behind := errors.Is(err, errNotYet) || isTemplateMissing(code) || code == "IdempotentParameterMismatch" ||
			strings.Contains(code, "AlreadyExists")
		if !behind || attempt == consistencyAttempts {
			return version, awsapi.Explain(err)
		}
		if err := c.pause(ctx, attempt); err != nil {
			return version, err
		}
	}
}

func (c *Client) ensure(ctx context.Context, input *ec2.CreateLaunchTemplateInput, created bool) (Version, error) {
	existing, err := c.findTemplate(ctx, aws.ToString(input.LaunchTemplateName))
	switch {
	case err != nil:
		return Version{}, err
	case existing == nil && created:
		return Version{}, errNotYet
	case existing == nil:
		request := *input // the SDK writes its client token into it
		output, err := c.Templates.CreateLaunchTemplate(ctx, &request)
		if err != nil {
			return Version{}, err
		}
		return versionOf(output.LaunchTemplate, 1, true, output.Warning), nil
	}
	latest, err := c.findVersion(ctx, aws.ToString(existing.LaunchTemplateId), "$Latest")
	if err != nil {
		return Version{}, err
	}
	number := aws.ToInt64(latest.VersionNumber)
	if holds(latest, input) {
		return versionOf(existing, number, false, nil), nil
	}
	output, err := c.Templates.CreateLaunchTemplateVersion(ctx, &ec2.CreateLaunchTemplateVersionInput{
		LaunchTemplateId: existing.LaunchTemplateId, LaunchTemplateData: input.LaunchTemplateData,
		VersionDescription: input.VersionDescription,
		// Processes that make the same change at once send the same token, and get one version.
		ClientToken: aws.String(digest(aws.ToString(existing.LaunchTemplateId), strconv.FormatInt(number, 10),
			aws.ToString(input.VersionDescription))),
	})
	if err != nil {
		return Version{}, err
	}
	if output.LaunchTemplateVersion == nil {
		return Version{}, errNotYet
	}
	return versionOf(existing, aws.ToInt64(output.LaunchTemplateVersion.VersionNumber), true, output.Warning), nil
}

func versionOf(template *types.LaunchTemplate, number int64, changed bool, warning *types.ValidationWarning) Version {
	version := Version{Version: number, Changed: changed}
	if template != nil {
		version.ID, version.Name = aws.ToString(template.LaunchTemplateId), aws.ToString(template.LaunchTemplateName)
		version.Default = aws.ToInt64(template.DefaultVersionNumber) == number
	}
	if warning != nil {
		var r diag.Report
		for _, failure := range warning.Errors {
			r.Warnf(at(), diag.EC2Warning, "EC2 took the template, but warns: %s: %s", aws.ToString(failure.Code),
				aws.ToString(failure.Message)).Hint("a launch from it may fail")
		}
		version.Findings = findings.Of(&r)
	}
	return version
}

func isTemplateID(nameOrID string) bool {
	rest, found := strings.CutPrefix(nameOrID, "lt-")
	return found && rest != "" && strings.Trim(rest, "0123456789abcdef") == ""
}

// findTemplate returns nil if there is none, and refuses one that is not udgen's.
func (c *Client) findTemplate(ctx context.Context, nameOrID string) (*types.LaunchTemplate, error) {
	input := &ec2.DescribeLaunchTemplatesInput{LaunchTemplateNames: []string{nameOrID}}
	if isTemplateID(nameOrID) {
		input = &ec2.DescribeLaunchTemplatesInput{LaunchTemplateIds: []string{nameOrID}}
	}
	templates, err := awsapi.All(ctx, ec2.NewDescribeLaunchTemplatesPaginator(c.Templates, input),
		func(page *ec2.DescribeLaunchTemplatesOutput) []types.LaunchTemplate { return page.LaunchTemplates })
	switch {
	case err != nil && !isTemplateMissing(awsapi.Code(err)):
		return nil, err
	case len(templates) == 0:
		return nil, nil
	case !isOurs(templates[0].Tags):
		return nil, findings.Refuse(diag.Place{}, diag.NotOwned, "pass another --template-name, or use the tool that made it",
			"the launch template %s lacks the tags %s and %s, so udgen leaves it alone", nameOrID, clusterTag, groupTag)
	}
	return &templates[0], nil
}

func (c *Client) findVersion(ctx context.Context, nameOrID, version string) (types.LaunchTemplateVersion, error) {
	input := &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateName: &nameOrID, Versions: []string{version}}
	if isTemplateID(nameOrID) {
		input.LaunchTemplateName, input.LaunchTemplateId = nil, &nameOrID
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
	for attempt := 0; !version.Default; attempt++ {
		_, err := c.Templates.ModifyLaunchTemplate(ctx, &ec2.ModifyLaunchTemplateInput{
			LaunchTemplateId: &version.ID, DefaultVersion: aws.String(strconv.FormatInt(version.Version, 10)),
		})
		if !isTemplateMissing(awsapi.Code(err)) || attempt == consistencyAttempts {
			return awsapi.Explain(err)
		}
		if err := c.pause(ctx, attempt); err != nil {
			return err
		}
	}
	return nil
}

// Delete deletes one of udgen's templates with all its versions. It returns
// false if there is none. If confirm is not nil, its error stops the deletion.
func (c *Client) Delete(ctx context.Context, nameOrID string, confirm func(latest Version) error) (bool, error) {
	template, err := c.findTemplate(ctx, nameOrID)
	if err == nil && template != nil && confirm != nil {
		err = confirm(versionOf(template, aws.ToInt64(template.LatestVersionNumber), false, nil))
	}
	if err != nil || template == nil {
		return false, err
	}
	_, err = c.Templates.DeleteLaunchTemplate(ctx, &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: template.LaunchTemplateId})
	if isTemplateMissing(awsapi.Code(err)) { // an earlier attempt's reply was lost
		return true, nil
	}
	return err == nil, awsapi.Explain(err)
}
