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

	"github.com/udgen/udgen/internal/input/files"
	"github.com/udgen/udgen/internal/input/group"
	"github.com/udgen/udgen/internal/present"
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
		if *output != "text" && !*allowPlaceholders {
			flags.placeholders = group.RefusePlaceholders
		}
		input, err := a.load(ctx, flags, paths...)
		if err != nil {
			return err
		}

		content, err := a.renderOne(input, *output, userdata.Compression(*compress))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}

		if *out != "" && *out != files.Stdin {
			return a.writeFile(*out, content)
		}
		if *output == "text" && terminal.Is(a.stdout.Stream) {
			content = []byte(text.EndLine(string(content)))
		}
		a.stdout.Printf("%s", content)
		return nil
	})
	return command
}

// renderOne prints the findings of the input's one group, and returns its user data in some form.
func (a *app) renderOne(input nodegroup.Input, form string, compression userdata.Compression) ([]byte, error) {
	g, err := input.Only()
	if err != nil {
		return nil, err
	}

	g.Config.Compression = compression
	result, _ := g.Render()
	all := slices.Concat(input.Findings, result.Findings)
	if err := a.report(all); err != nil {
		return nil, err
	}

	switch form {
	case "text":
		return []byte(result.Text), nil
	case "raw":
		return []byte(result.Data), nil
	case "base64":
		return []byte(result.Base64 + "\n"), nil
	default:
		return flatJSON(g, result, a.applyFindingFlags(all))
	}
}

// writeFile leaves no temporary file behind after a signal. A pipe has none, and may never find a reader.
func (a *app) writeFile(path string, content []byte) error {
	if !files.IsPipeOrDevice(path) {
		a.finishFirst()
	}
	return files.Write(path, content, 0o600)
}

// flatJSON has only strings, as Terraform's external data source wants.
func flatJSON(g *nodegroup.Group, result userdata.Result, all userdata.Findings) ([]byte, error) {
	var warnings []string
	for _, f := range all {
		if f.Severity == userdata.Warning {
			warnings = append(warnings, present.OneLine(f))
		}
	}

	parts, err := json.Marshal(append([]userdata.Part{}, result.Parts...))
	if err != nil {
		return nil, err
	}

	var content bytes.Buffer
	err = writeJSON(&content, map[string]string{
		"name":     g.Name,
		"family":   string(g.Config.Family),
		"text":     result.Text,
		"base64":   result.Base64,
		"sha256":   fmt.Sprintf("%x", sha256.Sum256([]byte(result.Text))),
		"size":     strconv.Itoa(len(result.Data)),
		"warnings": strings.Join(warnings, "\n"),
		"parts":    string(parts),
	})
	return content.Bytes(), err
}
