package diff_test

import (
	"testing"

	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/internal/verb/diff"
	"github.com/udgen/udgen/launchtemplate"
)

func TestAgainstAVersionThatUdgenMade(t *testing.T) {
	server := fakeaws.Start()
	defer server.Close()
	client := launchtemplate.NewClient(server.Config())

	build := func(launch string, lines ...string) launchtemplate.Template {
		lines = append(lines, "launch: {ami: ami-a2023, instanceProfile: nodes, securityGroups: [sg-01], "+launch+"}")
		request, _ := file(al2023(lines...)).Input.Groups[0].Request()
		template, err := client.Build(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		return template
	}

	if _, err := client.Ensure(t.Context(), build("")); err != nil {
		t.Fatal(err)
	}
	stored, err := client.StoredVersion(t.Context(), "udgen/prod/web", "$Latest")
	if err != nil {
		t.Fatal(err)
	}
	live := diff.Live{Stored: stored, Source: userData(t, *stored.Data.UserData)}

	for _, c := range []struct {
		template launchtemplate.Template
		says     string
	}{
		{build(""), noDifference},
		{build("", "labels: {a: b}"), "+ label a=b\n"},
		{build("keyName: a"), "+ template KeyName: a\nNodes would be replaced: the launch template changes.\n"},
	} {
		comparison, _ := live.Against("web", c.template)
		wantText(t, diff.Plain([]diff.Comparison{comparison}), c.says)
	}
}

func TestAgainstWhatAnotherToolMade(t *testing.T) {
	live := diff.Live{Source: userData(t, rendered(t, al2023()).Base64)}

	for content, says := range map[string]string{
		al2023():                       noDifference,
		al2023("labels: {a: b}"):       "Nodes would be replaced",
		al2023("launch: {keyName: a}"): "compares only its user data, which is the same",
	} {
		comparisons, _, err := live.AgainstUserData(file(content), "")
		if err != nil {
			t.Fatal(err)
		}
		wantText(t, diff.Plain(comparisons), says)
	}
}
