package launchtemplate_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"net/http"
	"sync"
	"testing"

	"github.com/udgen/udgen/internal/testing/fakeaws"
	"github.com/udgen/udgen/launchtemplate"
	"github.com/udgen/udgen/userdata"
)

func labelled(value string) launchtemplate.Request {
	request := complete()
	request.Config.Labels = map[string]string{"release": value}
	return request
}

func TestEnsureWritesOnlyWhatChanges(t *testing.T) {
	server, client := start(t)
	for i, step := range []struct {
		label   string
		version int64
		changed bool
	}{{"a", 1, true}, {"a", 1, false}, {"b", 2, true}, {"a", 3, true}, {"a", 3, false}} {
		version := must(ensure(t, client, labelled(step.label)))(t)
		if version.Version != step.version || version.Changed != step.changed || int64(len(server.Writes())) != step.version {
			t.Fatalf("step %d: %+v after %d writes", i, version, len(server.Writes()))
		}
	}
	version := must(ensure(t, client, labelled("a")))(t)
	if err := client.SetDefault(t.Context(), version); err != nil || version.Default || !must(ensure(t, client, labelled("a")))(t).Default {
		t.Errorf("the default did not move to version 3: %v", err)
	}
}

func TestOtherGzipBytesAreNoChange(t *testing.T) {
	server, client := start(t)
	request := complete()
	request.Config.Compression = userdata.CompressAlways
	var packed bytes.Buffer
	writer := must(gzip.NewWriterLevel(&packed, gzip.HuffmanOnly))(t)
	must(writer.Write([]byte(must(userdata.Render(request.Config))(t).Text)))(t)
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	stored := must(client.Build(t.Context(), request))(t)
	stored.Input.LaunchTemplateData.UserData, stored.Input.VersionDescription = new(base64.StdEncoding.EncodeToString(packed.Bytes())), nil
	must(client.Ensure(t.Context(), stored))(t)
	must(ensure(t, client, request))(t)
	equal(t, "writes", 1, len(server.Writes()))
}

func TestSomeoneElsesVersionIsAChange(t *testing.T) {
	_, client := start(t)
	edited := must(client.Build(t.Context(), complete()))(t)
	edited.Input.LaunchTemplateData.KeyName, edited.Input.VersionDescription = new("debug"), nil
	must(client.Ensure(t.Context(), edited))(t)
	equal(t, "version", 2, must(ensure(t, client, complete()))(t).Version)
}

func TestForeignThingsAreLeftAlone(t *testing.T) {
	server, client := start(t)
	server.AddForeignTemplate(templateName)
	server.AddForeignInstance("i-0f", nil)
	_, err := ensure(t, client, complete())
	wantRefusal(t, err, "not-owned", templateName)
	_, err = client.Delete(t.Context(), templateName, nil)
	wantRefusal(t, err, "not-owned", templateName)
	_, err = client.Terminate(t.Context(), []string{"i-0f"}, nil)
	wantRefusal(t, err, "not-owned", "i-0f")
	equal(t, "writes", nil, server.Writes())
}

func TestAnInstanceFromOurTemplateIsNotOursToTerminate(t *testing.T) {
	server, client := start(t)
	inherited := map[string]string{}
	for _, tag := range must(client.Build(t.Context(), complete()))(t).Input.LaunchTemplateData.TagSpecifications[0].Tags {
		inherited[*tag.Key] = *tag.Value
	}
	equal(t, "the template's group tag", "web", inherited["udgen/group"])
	server.AddForeignInstance("i-0a", inherited) // as an Auto Scaling group would launch it
	_, err := client.Terminate(t.Context(), []string{"i-0a"}, nil)
	wantRefusal(t, err, "not-owned", "udgen/launch")
	equal(t, "writes", nil, server.Writes())
}

func TestEnsureUnderFaults(t *testing.T) {
	notFound := fakeaws.Answer(fakeaws.Failure(http.StatusBadRequest, "InvalidLaunchTemplateName.NotFoundException", ""))
	for name, hook := range map[string]fakeaws.Hook{
		"throttling": fakeaws.Answer(fakeaws.Failure(http.StatusServiceUnavailable, "RequestLimitExceeded", "")),
		"5xx":        fakeaws.Answer(fakeaws.Failure(http.StatusInternalServerError, "InternalError", "")),
		"lost reply": fakeaws.LoseReply,
	} {
		t.Run(name, func(t *testing.T) {
			server, client := start(t)
			server.First(2, "CreateLaunchTemplate", hook)
			must(ensure(t, client, labelled("a")))(t)
			server.First(2, "CreateLaunchTemplateVersion", hook)
			equal(t, "version", 2, must(ensure(t, client, labelled("b")))(t).Version)
			equal(t, "versions", map[string]int{templateName: 2}, server.Versions())
		})
	}
	t.Run("not visible yet", func(t *testing.T) {
		server, client := start(t)
		must(ensure(t, client, complete()))(t)
		server.First(3, "DescribeLaunchTemplates", notFound)
		equal(t, "changed", false, must(ensure(t, client, complete()))(t).Changed)
		equal(t, "versions", map[string]int{templateName: 1}, server.Versions())
	})
	t.Run("quota", func(t *testing.T) {
		server, client := start(t)
		server.On("CreateLaunchTemplate", fakeaws.Answer(fakeaws.Failure(http.StatusBadRequest, "MaxTemplateLimitExceeded", "")))
		outcome, err := client.Launch(t.Context(), must(client.Plan(t.Context(), complete(), launchtemplate.LaunchOptions{Count: 1}))(t))
		wantError(t, err, "quota of launch templates")
		equal(t, "instances", 0, len(outcome.Instances)+len(server.Calls("CreateFleet")))
	})
}

func TestTwentyCallsMakeOneVersion(t *testing.T) {
	server, shared := start(t)
	for i, label := range []string{"a", "b"} {
		var running sync.WaitGroup
		for n := range 20 {
			client := shared
			if n%2 == 0 { // as another process would
				client = clientOf(server)
			}
			running.Go(func() {
				if version, err := ensure(t, client, labelled(label)); err != nil || version.Version != int64(i+1) {
					t.Errorf("%+v, %v", version, err)
				}
			})
		}
		running.Wait()
		equal(t, "versions", map[string]int{templateName: i + 1}, server.Versions())
	}
}

func TestGroupsDoNotWaitOnEachOther(t *testing.T) {
	server, client := start(t)
	server.On("CreateLaunchTemplate", func(call fakeaws.Call, proceed func() fakeaws.Reply) fakeaws.Reply {
		if other := complete(); call.Get("LaunchTemplateName") == templateName {
			other.Group = "other"
			if _, err := ensure(t, client, other); err != nil { // never returns if it waits for this call
				t.Error(err)
			}
		}
		return proceed()
	})
	must(ensure(t, client, complete()))(t)
	equal(t, "versions", map[string]int{templateName: 1, "udgen/prod/other": 1}, server.Versions())
}

// Two are for the access entry, whose role must be looked up first, and two for the template.
func TestUnchangedTakesFourRoundTrips(t *testing.T) {
	server, client := start(t)
	must(ensure(t, client, complete()))(t)
	var rounds fakeaws.Rounds
	server.On("", rounds.Hold(nil))
	must(ensure(t, client, complete()))(t)
	equal(t, "round trips", 4, rounds.Count())
}
