package userdata_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

func TestRendersErrorQuotesNoSecret(t *testing.T) {
	proxy := func(url string) userdata.Config { return userdata.Config{Proxy: userdata.Proxy{HTTPS: url}} }
	const cloudConfig = "#cloud-config\npassword: "

	for name, config := range map[string]userdata.Config{
		"a slash in the password":   proxy("http://build:hunter/zq7@proxy.example:3128"),
		"a space in the password":   proxy("http://build:hunter zq7@proxy.example:3128"),
		"a password like a port":    proxy("http://build:123/hunter$@proxy.example:3128"),
		"an e-mail address as user": proxy("http://build@corp.example:hunter$@proxy.example:3128"),
		"no scheme":                 proxy("build:hunter@proxy.example:3128"),
		"a URL that is cut short":   proxy("http://" + strings.Repeat("u", 58) + ":hunterhunter@proxy.example:0"),
		"a mirror":                  {RegistryMirrors: map[string][]string{"docker.io": {"https://build:hunter!@mirror.example"}}},
		"two values":                {UserData: sample.Documents(cloudConfig+"hunter", cloudConfig+"hunter2")},
		"a flag":                    {KubeletFlags: []string{"--bootstrap-token=hunter2\x01"}},
	} {
		t.Run(name, func(t *testing.T) {
			config.Family, config.Cluster = userdata.AL2023, sample.Cluster()
			_, err := userdata.Render(config)
			if err == nil || strings.Contains(err.Error(), "hunter") || strings.Contains(err.Error(), "zq7") {
				t.Errorf("the error is: %v", err)
			}
		})
	}
}
