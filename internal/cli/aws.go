package cli

import (
	"bufio"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/awsapi"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/launchtemplate"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

type awsFlags struct {
	region, profile string
	timeout         time.Duration
	client          *launchtemplate.Client // nil until a command needs AWS
	config          aws.Config
	isConnected     atomic.Bool // also read after a signal, while the command still runs
}

func (f *awsFlags) add(command *cobra.Command) {
	command.Flags().StringVar(&f.region, "region", "", "the AWS `region`")
	command.Flags().StringVar(&f.profile, "profile", "", "the AWS `profile`")
	command.Flags().DurationVar(&f.timeout, "timeout", 10*time.Minute, "give up on AWS after this long; 0 never does")
}

func (f *awsFlags) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if f.timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, f.timeout)
}

func (f *awsFlags) connect(ctx context.Context) (*launchtemplate.Client, error) {
	if f.client != nil {
		return f.client, nil
	}

	config, err := awsapi.Load(ctx, f.region, f.profile)
	if err != nil {
		return nil, err
	}

	f.config = config
	f.client = launchtemplate.NewClient(config)
	f.isConnected.Store(true)
	return f.client, nil
}

// templateFlags are what the commands that make a template share.
type templateFlags struct {
	*groupFlags
	templateName       string
	compress, output   *string
	dryRun, setDefault bool
}

func (a *app) addTemplateFlags(command *cobra.Command) *templateFlags {
	f := &templateFlags{output: addOutput(command, "text", "json"), compress: addCompress(command)}
	command.Flags().StringVar(&f.templateName, "template-name", "", "the template's `name` (default udgen/<cluster>/<group>)")
	command.Flags().BoolVar(&f.setDefault, "set-default", false, "make this version the template's default")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the request as JSON, and change nothing")
	f.groupFlags = a.addGroupFlags(command, allGroupFlags())
	return f
}

// prepared is a group that is ready for the package launchtemplate.
type prepared struct {
	launchtemplate.Request
	client   *launchtemplate.Client
	group    *nodegroup.Group
	findings userdata.Findings
}

func (a *app) prepare(ctx context.Context, f *templateFlags, paths []string) (*prepared, error) {
	input, err := a.loadAll(f.groupFlags, a.stdin, paths...)
	if err != nil {
		return nil, err
	}
	p, err := a.prepareGroup(ctx, input.Pick(f.name))
	if err != nil {
		return nil, err
	}

	p.Config.Compression = userdata.Compression(*f.compress)
	p.TemplateName = f.templateName
	p.Discover = f.discover
	p.TrustIDs = f.dryRun
	return p, nil
}

func (a *app) prepareGroup(ctx context.Context, input nodegroup.Input) (p *prepared, err error) {
	p = &prepared{}
	if p.group, err = input.Only(); err != nil {
		return nil, err
	}

	p.Request, p.findings = p.group.Request()
	p.findings = slices.Concat(input.Findings, p.findings)
	if p.findings.Err() != nil {
		return nil, p.findings
	}

	p.client, err = a.aws.connect(ctx)
	return p, err
}

// reportBuild prints the findings of Build or Plan, and passes on a failure of AWS.
func (a *app) reportBuild(p *prepared, template launchtemplate.Template, err error) error {
	reported := a.report(slices.Concat(p.findings, p.group.Locate(template.Findings)))
	if _, inInput := errors.AsType[userdata.Findings](err); err != nil && !inInput {
		return err
	}
	return reported
}

// confirm asks on a terminal, and needs --yes anywhere else. What is confirmed is carried through in spite of a signal.
func (a *app) confirm(yes bool, question string) error {
	if !yes && !a.interactive {
		return terminal.Usagef("pass --yes to %s, as there is no terminal to ask on", question)
	}
	if !yes && !a.agrees(question) {
		return errors.New("nothing was changed")
	}

	a.finishFirst()
	return nil
}

func (a *app) agrees(question string) bool {
	a.stderr.Printf("Really %s? [y/N] ", question)
	answer, _ := bufio.NewReader(a.stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
