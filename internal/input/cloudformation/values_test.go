package cloudformation_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/input/cloudformation"
	"github.com/udgen/udgen/internal/testing/expect"
)

var declarations = section("Parameters",
	"Team: {Type: String, Default: web}",
	"Open: {Type: String}",
	"Given: {Type: String, Default: old}",
	"Zones: {Type: CommaDelimitedList, Default: 'a, b,c'}",
	"Token: {Type: String, NoEcho: true, Default: hunter2}",
	"Stored: {Type: 'AWS::SSM::Parameter::Value<String>', Default: /teams/web}",
) + section("Conditions",
	"IsWeb: !Equals [!Ref Team, web]",
	"IsOpen: !Equals [!Ref Open, a]",
	"IsOther: !Not [!Condition IsWeb]",
	"IsEither: !Or [!Condition IsOpen, !Condition IsWeb]",
	"IsBoth: !And [!Condition IsOpen, !Condition IsOther]",
	"IsUndecided: !And [!Condition IsOpen, !Condition IsWeb]",
	"HasToken: !Not [!Equals [!Ref Token, '']]",
	"IsEmpty: !Equals [!Sub 'a${Open}', '']",
) + section("Mappings", "Teams: {web: {name: shop, tier: one}, ml: {name: lab, tier: one}}")

func TestWhatEachFunctionGives(t *testing.T) {
	for written, want := range map[string]string{
		"{Ref: Team}":           "web",
		"!Ref Given":            "new",
		"!Sub a-${Given}":       "a-new",
		"!Ref Open":             "${Open}",
		"!Ref AWS::Region":      "eu-west-1",
		"!Ref AWS::AccountId":   "${AWS_ACCOUNT_ID}",
		"!Ref AWS::NoValue":     "",
		"!Ref Token":            "${NoEcho Token}",
		"!Ref Stored":           "${ssm /teams/web}",
		"'{{resolve:ssm:/a}}'":  "${ssm /a}",
		"!ImportValue team":     "${ImportValue team}",
		"!Ref Template":         "${Ref Template}",
		"!GetAtt [Template, A]": "${Template.A}",
		"!Sub ${Template.A}-a":  "${Template.A}-a",
		"Yes":                   "true",
		"y":                     "y",
		"${FROM_ENVSUBST}":      "filled",
		"${NOT_GIVEN}":          "${NOT_GIVEN}",

		"!Sub ['${A}-${Team}', {A: !Ref Team, Team: ml}]":  "web-ml",
		"{'Fn::Sub': '${ Team }'}":                         "web",
		"!Join ['-', [a, !Ref 'AWS::NoValue', !Ref Open]]": "a-${Open}",
		"!Join ['-', !Ref Zones]":                          "a-b-c",
		"!Select ['1', !Split ['.', a.b.c]]":               "b",
		"!Select [1, [!Ref 'AWS::NoValue', b]]":            "b",
		"!Select [0, !Split ['.', !Sub 'a${Open}']]":       "${Open}",
		"!Select [0, !GetAZs '']":                          "${result of Fn::Select}",
		"!Base64 abc":                                      "YWJj",
		"{'Fn::Length': !Ref Zones}":                       "3",

		"!FindInMap [Teams, !Ref Team, name]":              "shop",
		"!FindInMap [Teams, !Ref Open, name]":              "${Open}",
		"!FindInMap [Teams, !Ref Open, tier]":              "one",
		"!FindInMap [Teams, ops, name, {DefaultValue: a}]": "a",

		"!If [IsWeb, a, b]":                        "a",
		"!If [IsOther, a, b]":                      "b",
		"!If [IsEither, a, b]":                     "a",
		"!If [IsBoth, a, b]":                       "b",
		"!If [IsUndecided, a, b]":                  "${Open}",
		"!If [IsOpen, a, a]":                       "a",
		"!If [IsOpen, a, !Select [5, [a]]]":        "${Open}",
		"!If [HasToken, a, b]":                     "a",
		"!If [IsEmpty, a, b]":                      "b",
		"!If [IsWeb, a, !FindInMap [Teams, a, b]]": "a",
	} {
		content := labelled(written, template("KeyName: a"), declarations)
		input := loadOne(content, "Given=new", "AWS_REGION=eu-west-1", "FROM_ENVSUBST=filled")
		expect.Findings(t, input.Validate(), nil)
		expect.Equal(t, written, want, input.Groups[0].Config.Labels["team"])
	}
}

func TestHintsForUnknownValuesSuitCloudFormation(t *testing.T) {
	for written, want := range map[string]string{
		"!Ref Open":                      "pass --var Open=VALUE",
		"!If [IsOpen, a, b]":             "pass --var Open=VALUE",
		"!Sub a-${AWS::Region}":          "pass --var AWS_REGION=VALUE",
		"!ImportValue team":              "udgen inspect --launch-template",
		"!Ref Web":                       "udgen inspect --launch-template",
		"!Select [0, !GetAZs '']":        "udgen inspect --launch-template",
		"'{{resolve:ssm-secure:/a}}'":    "udgen inspect --launch-template",
		"!Sub '{{resolve:ssm:${Open}}}'": "udgen inspect --launch-template",
	} {
		findings := validate(labelled(written, declarations))
		if len(findings) != 1 || findings[0].Code != "value-unchecked" || !strings.Contains(findings[0].Hint, want) {
			t.Errorf("%s: want a note with %q, got %+v", written, want, findings)
		}
	}
}

func TestTheClustersDetailsAreRoutine(t *testing.T) {
	cluster := resource("Cluster", "AWS::EKS::Cluster", "Version: '1.32'")
	call := "/etc/eks/bootstrap.sh ${Cluster} --apiserver-endpoint ${Cluster.Endpoint} --b64-cluster-ca ${Open}" +
		" --dns-cluster-ip 10.100.0.10"
	input := loadOne(stack(cluster, template("ImageId: !ImportValue image", script("!Sub", call))) + declarations)

	expect.Equal(t, "findings", 0, len(input.Validate()))
	expect.Equal(t, "version", "1.32", input.Groups[0].Config.Cluster.KubernetesVersion)
}

func TestAVariableIsNoPartOfTheTemplatesText(t *testing.T) {
	// The quote would break the YAML, and ZONE is no parameter, whatever the flags say.
	input := loadOne(labelled(`!Sub "${Team}"`, teamIsWeb), `Team=a"b`)
	expect.Findings(t, input.Validate(), []string{"error label-invalid:6"})

	input = loadOne(labelled(`!Sub "${ZONE}"`), "ZONE=a")
	expect.Findings(t, input.Validate(), []string{"error stack-invalid:6"})
}

func TestANoEchoValueIsNeverShown(t *testing.T) {
	for _, content := range []string{
		labelled("!Sub 'a b ${Token}'", declarations),
		labelled("!Ref Team", "Parameters: {Team: {Type: String, Default: a b}, Token: {Type: String, NoEcho: true, Default: hunter2}}"),
		labelled("a b", section("Parameters", "T:", "  NoEcho: true", "  Default: a", "  Default: hunter2")),
		`{"Parameters": {"T": {"NoEcho": "true", "Default": "hunter2"}}, "Resources": {"Web": {"Type": "AWS::EKS::Nodegroup", ` +
			`"Properties": {"Labels": {"a": "b c", "d": {"Ref": "T"}}}}}}`,
	} {
		input := loadOne(content)
		findings := input.Validate()
		if shown := fmt.Sprintf("%#v %v", findings, input.Groups[0].Config); findings.Err() == nil || strings.Contains(shown, "hunter2") {
			t.Errorf("want an error without the secret, got %s", shown)
		}
	}
}

func TestASyntaxErrorShowsNoSecret(t *testing.T) {
	for _, value := range []string{"@hunter2", "*hunter2", `"hunter2" a`, `"hunter2\q"`, "hunter2\x01", "!!int hunter2", "{{hunter2}}: ]"} {
		content := labelled("a b", section("Parameters", "T:", "  NoEcho: true", "  Default: "+value))
		for _, name := range []string{"a.yaml", "a.template"} {
			findings := load(expect.Files{name: content}).Validate()
			if shown := fmt.Sprintf("%#v", findings); findings.Err() == nil || strings.Contains(shown, "hunter2") {
				t.Errorf("want an error without the secret, got %s", shown)
			}
		}
	}
}

func TestParseParameters(t *testing.T) {
	for content, want := range map[string]map[string]string{
		`[{"ParameterKey": "A", "ParameterValue": "b"}, {"ParameterKey": "C", "UsePreviousValue": true}]`: {"A": "b"},
		`{"Parameters": {"A": 1}, "Tags": {"C": "d"}}`:                                                    {"A": "1"},
		`{"Parameters": {"A": {"Type": "String"}}}`:                                                       nil,
		`["A=b=c", "D="]`: {"A": "b=c", "D": ""},
		`["A"]`:           nil,
		`{"A": "b"}`:      nil,
		"A=b\n":           nil,
	} {
		values, isParameters := cloudformation.ParseParameters(content)
		if expect.Equal(t, content, want != nil, isParameters); isParameters {
			expect.Equal(t, content, want, values)
		}
	}
}

func TestSubLeavesTheShellItsOwn(t *testing.T) {
	const call = `/etc/eks/bootstrap.sh prod --kubelet-extra-args "--node-labels=a=${!A},b=$A"`
	content := stack(template(ownImage, script("!Sub", "A=${Team}", call)))
	expect.Equal(t, "labels", map[string]string{"a": "web", "b": "web"}, loadOne(content + teamIsWeb).Groups[0].Config.Labels)
}

func TestAFindingIsAtItsColumn(t *testing.T) {
	const toml = "[settings.kubernetes]"
	for _, written := range []string{
		`"# é \u00e9 \x41 \U0001F600 \"\n` + toml + `\nmax-pods = true"`,
		`!Join ["\n", ['# it''s', &a '` + toml + `', !Sub 'max-pods = true']]`,
	} {
		content := stack(template("UserData: {'Fn::Base64': "+written+"}"), managed(usesLatest, "AmiType: BOTTLEROCKET_x86_64"))
		findings := validate(content)

		if len(findings) != 1 || !strings.HasPrefix(findings[0].Excerpt[findings[0].Column-1:], "max-pods") {
			t.Errorf("%s: want one finding at max-pods, got %v", written, findings)
		}
	}
}
