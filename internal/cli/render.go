package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/files"
	"github.com/udgen/udgen/internal/terminal"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func addCompress(command *cobra.Command) *string {
	return addChoice(command, "compress", "", "when to gzip; auto gzips only what would not fit", "auto", "always", "never")
}

func (a *app) render() *cobra.Command {
	command := &cobra.Command{
		Use:   "render [PATH...]",
		Short: "Print a group's user data",
		Long: `Print the user data of one group, described by files, by flags, or by both.

-o text is always plain. base64 and raw are what EC2 gets, and json is flat
strings, as Terraform's external data source wants.`,
		Example: `  udgen render --family AL2023 --label team=ml --user-data setup.sh
  udgen render -f nodepool.yaml -f ec2nodeclass.yaml
  udgen render -f gpu.yaml --discover -o base64`,
	}
	output, compress := addOutput(command, "text", "base64", "raw", "json"), addCompress(command)
	out := command.Flags().String("out", "", "write to this `file`, atomically and with mode 0600")
	allowPlaceholders := command.Flags().Bool("allow-placeholders", false,
		"allow placeholders for the cluster's details in base64, raw and json")
	flags := a.addGroupFlags(command, allGroupFlags())
	command.RunE = a.run(func(ctx context.Context, paths []string) error {
		input, err := a.load(ctx, flags, paths...)
		if err != nil {
			return err
		}
		group, err := input.Only()
		if err != nil {
			return err
		}
		group.Config.Compression = userdata.Compression(*compress)
		result, _ := group.Render()
		all := slices.Concat(input.Findings, result.Findings)
		if i := slices.IndexFunc(all, func(f userdata.Finding) bool { return f.Code == diag.ClusterPlaceholder }); i >= 0 &&
			*output != "text" && !*allowPlaceholders {
			all[i].Severity, all[i].Hint = userdata.Error, all[i].Hint+"; or pass --allow-placeholders"
		}
		if err := a.report(all); err != nil {
			return err
		}
		content, err := formatResult(*output, group, result, a.applyFindingFlags(all))
		switch {
		case err != nil || ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case *out != "" && *out != files.Stdin:
			return a.writeFile(*out, content)
		case *output == "text" && terminal.Is(a.stdout.Stream):
			content = []byte(text.EndLine(string(content)))
		}
		a.stdout.Printf("%s", content)
		return nil
	})
	return command
}

// writeFile leaves no temporary file behind after a signal. A pipe has none, and may never find a reader.
func (a *app) writeFile(path string, content []byte) error {
	if !files.IsPipeOrDevice(path) {
		a.finishFirst()
	}
	return files.Write(path, content, 0o600)
}

func formatResult(form string, group *nodegroup.Group, result userdata.Result, all userdata.Findings) ([]byte, error) {
	switch form {
	case "text":
		return []byte(result.Text), nil
	case "raw":
		return []byte(result.Data), nil
	case "base64":
		return []byte(result.Base64 + "\n"), nil
	}
	var warnings []string
	for _, f := range all {
		f.Path = nil
		if f.Severity == userdata.Warning {
			warnings = append(warnings, f.Error())
		}
	}
	parts, err := json.Marshal(append([]userdata.Part{}, result.Parts...))
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	err = writeJSON(&content, map[string]string{
		"name": group.Name, "family": string(group.Config.Family), "text": result.Text, "base64": result.Base64,
		"sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(result.Text))), "size": strconv.Itoa(len(result.Data)),
		"warnings": strings.Join(warnings, "\n"), "parts": string(parts),
	})
	return content.Bytes(), err
}
