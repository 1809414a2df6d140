package cli_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/cli"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/nodegroup"
	"github.com/udgen/udgen/userdata"
)

func run(t *testing.T, args ...string) string {
	var said bytes.Buffer
	cli.Run(t.Context(), args, strings.NewReader(""), &said, &said)
	return said.String()
}

// plantings put a secret into a line of each family's user data.
var plantings = map[userdata.Family][]string{
	userdata.AL2: {
		"#!/bin/bash\nexport API_TOKEN=%s\n", "#!/bin/bash\necho é\nlogin --password '%s'\n", "#!/bin/bash\nif TOKEN=%s then (\n",
		"#!/bin/bash\ngit clone https://me:%s@git.example/a\n", "#cloud-config\npassword: %s\npassword: other\n",
		"#!/bin/sh\ncat > k <<E\n-----BEGIN PRIVATE KEY-----\nAAAA\nBBBB\nCCCC\nDDDD\nEEEE\n%s\n-----END PRIVATE KEY-----\nE\n",
	},
	userdata.AL2023: {
		"#!/bin/bash\ncurl -H 'Authorization: Bearer %s' https://a.example\n", "#cloud-config\nusers: [{name: a, passwd: %s, x: y}]\n",
		sample.NodeConfig + "spec:\n  containerd:\n    config: |\n      [plugins.a.registry.configs.b.auth]\n      password = \"%s\"\n",
		sample.NodeConfig + "spec: {instance: {environment: {default: {HTTPS_PROXY: 'http://me:%s@proxy:3128'}}}}\n",
	},
	userdata.Bottlerocket: {
		"[[settings.container-registry.credentials]]\nregistry = 'docker.io'\nusername = 'me'\npassword = '%s'\n",
		"[settings.kubernetes]\nbootstrap-token = '%s'\n", "[settings.aws]\ncredentials = \"%s\"\n",
		"[settings.container-registry]\ncredentials = [{registry = 'a.io', auth = '%s', usernme = 'me'}]\n",
	},
	userdata.Windows2022: {"$password = '%s'\n", "$env:API_KEY = \"%s\" }\n",
		"Join -Credential (ConvertTo-SecureString '%s' -AsPlainText)\n"},
}

func TestNoOutputForPeopleShowsASecret(t *testing.T) {
	for seed := range uint64(120) {
		random := sample.NewRandom(seed)
		t.Chdir(t.TempDir())
		config := random.Config(sample.Families[seed%4])
		planting := sample.Pick(random, plantings[config.Family]...)
		isOverridden := random.IntN(3) == 0 // a value that gives way is quoted in a message
		var secrets []string
		for _, name := range []string{"old", "new"} {
			value := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, name, seed)))
			value = (value + value)[:sample.Pick(random, 8, 20, 100)]
			secrets = append(secrets, value[:8])
			config.UserData = sample.Documents(fmt.Sprintf(planting, value))
			if isOverridden {
				config.UserData = append(config.UserData, sample.Documents(fmt.Sprintf(planting, "another-one"))...)
			}
			group, err := (&nodegroup.Group{Name: "web", Config: config}).Encode()
			err = errors.Join(err, os.WriteFile(name+".yaml", group, 0o600),
				os.WriteFile(name+".txt", []byte(config.UserData[0].Content), 0o600))
			if err != nil {
				t.Fatal(err)
			}
		}
		shown := ""
		for _, line := range []string{
			"validate old.yaml", "validate old.yaml -o github", "groups old.yaml", "render old.yaml --out old.out", "inspect old.out",
			"inspect old.txt", "diff old.yaml new.yaml", "diff old.yaml new.yaml -o markdown", "diff old.txt new.txt",
			"diff old.txt new.yaml",
			"golden old.yaml --dir g --update", "golden new.yaml --dir g", "tolerations old.yaml",
		} {
			output := run(t, strings.Fields(line)...)
			if strings.Contains(output, secrets[0]) || strings.Contains(output, secrets[1]) {
				t.Fatalf("seed %d: udgen %s shows one of %v:\n%s", seed, line, secrets, output)
			}
			if line == "diff old.yaml new.yaml" && !isOverridden && strings.Contains(output, "No difference") {
				t.Errorf("seed %d: a changed secret is no difference", seed)
			}
			shown += run(t, append(strings.Fields(line), "--show-secrets")...)
		}
		if !strings.Contains(shown, secrets[0]) {
			t.Errorf("seed %d: with --show-secrets nothing shows the secret, so its absence proves nothing", seed)
		}
	}
}
