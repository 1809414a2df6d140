package conformance

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/userdata"
)

type cloudInitPart struct {
	Type    string
	Content []byte
}

// boot is what cloud-init makes of some user data.
type boot struct {
	Parts   []cloudInitPart
	Scripts [][]byte // in running order
	Config  map[string]any
}

func cloudInit(t *testing.T, data ...[]byte) []boot {
	return ask[boot](t, data, "cloud-init-python", "testdata/cloud_init.py")
}

const (
	scriptType     = "text/x-shellscript"
	nodeConfigType = "application/node.eks.aws"
)

// corrected is a document with its harmless habits undone, which cloud-init alone would stumble over.
func corrected(document string) []byte {
	document = strings.TrimLeft(strings.ReplaceAll(document, "\r\n", "\n"), "\ufeff\n")
	if strings.HasPrefix(document, "echo") {
		document = "#!/bin/bash\n" + document
	}
	// In a plain part, cloud-init would mangle these.
	return []byte(strings.NewReplacer("é", "@e", "✓", "@v").Replace(document))
}

func uncorrected(content []byte) string {
	return strings.NewReplacer("@e", "é", "@v", "✓").Replace(string(content))
}

// Each document is given to cloud-init alone. The merged user data must yield
// the same parts, and run the same scripts in the same order before its own.
func TestCloudInitYieldsTheUsersParts(t *testing.T) {
	// On its own, such a document would make cloud-init use the network.
	all := slices.DeleteFunc(corpus(t, "AL2"), func(r rendered) bool { return strings.Contains(strings.ToLower(r.Text), "#include") })
	var questions [][]byte
	for _, r := range all {
		questions = append(questions, []byte(r.Data))
		for _, document := range r.UserData {
			questions = append(questions, corrected(document.Content))
		}
	}
	boots := cloudInit(t, questions...)
	for _, r := range all {
		merged, alone := boots[0], boots[1:1+len(r.UserData)]
		boots = boots[1+len(alone):]
		t.Run(r.name, func(t *testing.T) {
			var wantParts, gotParts, wantScripts, gotScripts []string
			wantConfig := map[string]any{}
			for _, b := range alone {
				wantParts = append(wantParts, forCloudInit(b, uncorrected)...)
				for _, script := range b.Scripts {
					wantScripts = append(wantScripts, uncorrected(script))
				}
				for key, value := range b.Config {
					if earlier, isList := wantConfig[key].([]any); isList {
						list, _ := value.([]any)
						value = slices.Concat(earlier, list)
					}
					wantConfig[key] = value
				}
			}
			gotParts = forCloudInit(merged, func(content []byte) string { return string(content) })
			for _, script := range merged.Scripts {
				gotScripts = append(gotScripts, string(script))
			}
			if own := r.ownScript(); own != "" {
				wantParts, wantScripts = append(wantParts, scriptType+"\n"+own), append(wantScripts, own)
			}
			equal(t, "parts", wantParts, gotParts)
			equal(t, "scripts", wantScripts, gotScripts)
			equal(t, "cloud-config", wantConfig, merged.Config)
		})
	}
}

// forCloudInit lists the parts that cloud-init has a handler for.
func forCloudInit(b boot, text func([]byte) string) (parts []string) {
	for _, part := range b.Parts {
		if part.Type != nodeConfigType && part.Type != "text/x-not-multipart" && len(bytes.TrimSpace(part.Content)) > 0 {
			parts = append(parts, part.Type+"\n"+text(part.Content))
		}
	}
	return parts
}

// ownScript is the script that udgen adds, if it adds one.
func (r rendered) ownScript() string {
	switch {
	case r.Family == userdata.AL2 && r.Target != userdata.EKSFragment:
		return r.Parts[len(r.Parts)-1].Content
	case r.Family == userdata.AL2023 && len(r.PostBootstrap) > 0:
		return r.Parts[len(r.Parts)-2].Content
	}
	return ""
}

// strictParts reads an archive's top level with Go's reader, as nodeadm does.
func strictParts(t *testing.T, archive string) (parts []cloudInitPart) {
	t.Helper()
	message := must(mail.ReadMessage(strings.NewReader(archive)))(t)
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	check(t, err)
	for reader := multipart.NewReader(message.Body, parameters["boundary"]); ; {
		part, err := reader.NextPart()
		if errors.Is(err, io.EOF) {
			return parts
		}
		check(t, err)
		mediaType, _, err := mime.ParseMediaType(part.Header.Get("Content-Type"))
		check(t, err)
		parts = append(parts, cloudInitPart{mediaType, must(io.ReadAll(part))(t)})
	}
}
