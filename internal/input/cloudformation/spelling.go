package cloudformation

import (
	"strings"
	"unicode"

	"github.com/udgen/udgen/internal/input/judge"
)

// irregular has the properties whose names in Terraform differ by more than their case.
var irregular = map[string]string{"Taints": "taint", "Tags": "tag", "NodeRole": "node_role_arn"}

// inTerraform is the judge's name for a property: image_id for ImageId.
func inTerraform(property string) string {
	if name, isIrregular := irregular[property]; isIrregular {
		return name
	}

	var name strings.Builder
	for i, c := range property {
		if unicode.IsUpper(c) && i > 0 {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(c))
	}
	return name.String()
}

var phrases = map[string]string{
	judge.PhraseBase64:    "Fn::Base64",
	judge.PhraseEncrypted: "Encrypted: true",
	judge.PhraseNoGzip:    "do not compress it",
}

// spell is the reverse of inTerraform, and also takes the judge's phrases.
func spell(name string) string {
	if phrase, isPhrase := phrases[name]; isPhrase {
		return phrase
	}
	for property, itsName := range irregular {
		if itsName == name {
			return property
		}
	}

	var property strings.Builder
	for word := range strings.SplitSeq(name, "_") {
		property.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return property.String()
}

// inCloudFormation respells the remedies that do not work on a template.
func inCloudFormation(wording string) string {
	if strings.Contains(wording, "udgen convert") || strings.Contains(wording, "udgen render") {
		return wording + " (it takes no template, so save the user data in a file first)"
	}

	return strings.ReplaceAll(wording, "check a plan too: terraform show -json PLAN | udgen validate -",
		"once the stack is deployed, check its user data with udgen inspect --launch-template NAME")
}
