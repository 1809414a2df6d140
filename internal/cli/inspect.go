package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/findings"
	"github.com/udgen/udgen/internal/inspect"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/internal/packing"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/userdata"
)

func (a *app) inspect() *cobra.Command {
	command := &cobra.Command{
		Use:   "inspect [FILE]",
		Short: "Show what a node would do with any user data",
		Long: `Read user data from any tool, and show what the node would make of it. Nothing
in it is run. It may be plain, base64, gzip, or the JSON that the AWS CLI prints.

Given the cluster's details as well (-f, flags or --discover), report those that
are stale in the user data. Errors exit 1.`,
		Example: `  udgen inspect user-data.txt
  udgen inspect --instance-id i-0123456789abcdef0 --discover
  udgen inspect --launch-template udgen/prod/gpu:3 -o json`,
		Args: cobra.MaximumNArgs(1),
	}
	output := addOutput(command, "text", "json", "github")
	image := command.Flags().String("family", "", "the `family` of the image that will read it")
	target := command.Flags().String("target", "", "the nodes' `owner`, which decides whether it must hold the bootstrap")
	completeWith(command, "family", family.Names()...)
	completeWith(command, "target", family.Targets...)
	var live liveFlags
	live.add(command, "read the user data of")
	flags := a.addGroupFlags(command, clusterFlags())
	command.Flags().Lookup("filename").Usage = "a `path` with the cluster's details: the output of aws eks describe-cluster, or a group"
	command.RunE = a.run(func(ctx context.Context, args []string) error {
		host, err := hostOf(*image, *target, lo.LastOrEmpty(*flags.values["kubernetes-version"]))
		if err != nil {
			return err
		}
		name, content, err := a.fetchUserData(ctx, flags, args, live)
		if err != nil {
			return err
		}
		node, err := inspect.Data(name, content, host)
		if err != nil {
			return err
		}
		a.learnSecretsOf(&node)
		actual, err := a.givenCluster(ctx, flags, node)
		if err != nil {
			return err
		}
		all := a.applyFindingFlags(slices.Concat(node.Findings, node.Stale(actual)))
		if *output == "github" {
			return cmp.Or(a.printFindings(*output, all, findings.Printable(name)), failIfErrors(all))
		}
		if *output == "text" {
			a.stdout.Printf("%s", inspect.Describe(node, a.masker()))
			return a.report(all)
		}
		node.Findings, node.Taints, node.Scripts = all, append([]userdata.Taint{}, node.Taints...),
			append([]userdata.Script{}, node.Scripts...)
		return cmp.Or(writeJSON(a.stdout, node), failIfErrors(all))
	})
	return command
}

func hostOf(image, target, version string) (userdata.Host, error) {
	name, err := userdata.ParseFamily(image)
	if image != "" && err != nil {
		return userdata.Host{}, terminal.Usagef("--family: %w", err)
	}
	if target != "" && !slices.Contains(family.Targets, strings.ToLower(target)) {
		return userdata.Host{}, terminal.Usagef("--target takes %s", diag.Alternatives(family.Targets))
	}
	return userdata.Host{Family: name, Target: userdata.Target(target), KubernetesVersion: version}, nil
}

func (a *app) fetchUserData(ctx context.Context, f *groupFlags, args []string, live liveFlags) (name, content string, err error) {
	sources := len(args) + min(len(live.name()), 1)
	if sources == 0 && len(f.paths) == 1 { // as the other commands take their input
		args, f.paths, sources = f.paths, nil, 1
	}
	switch {
	case sources > 1 || (sources == 0 && a.interactive):
		return "", "", terminal.Usagef("name one of a file, --instance-id and --launch-template, or pipe the user data in")
	case !live.isSet():
		path := append(args, files.Stdin)[0]
		content, err = inspect.ReadFile(path, a.stdin, packing.MaxUserData)
		if err == nil && manifest.IsPlan(text.Decode(content)) {
			err = refuse(diag.FormatWrong, "udgen validate "+path, "%s is a Terraform plan, and is not user data", files.Name(path))
		} else if err == nil && inspect.IsManifest(content) {
			err = refuse(diag.FormatWrong, "udgen render -f "+path+" | udgen inspect", "%s describes a group, and is not user data",
				files.Name(path))
		}
		return files.Name(path), content, err
	}
	client, err := a.aws.connect(ctx)
	if err != nil {
		return "", "", err
	}
	if template, version := live.templateVersion(); live.instance == "" {
		content, err = client.TemplateUserData(ctx, template, version)
	} else {
		content, err = client.InstanceUserData(ctx, live.instance)
	}
	return live.name(), content, err
}
