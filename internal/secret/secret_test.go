package secret_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/secret"
	"github.com/udgen/udgen/internal/testing/sample"
)

// In these, the secret is what stands between « and ».
var texts = []string{
	`password = '«hunter2 x»'`, `export DB_PASSWORD=«hunter22»; run`, `API_KEY="«a\"b c»"`, `$Password = '«it''s»'`,
	"  token: «abc def» # the agent's", `{"auths": {"r": {"auth": "«dTpw»"}}}`, `{user: a, password: «b c», d: e}`,
	`content: "{\"token\": \"«abc»\"}"`, "password: |\n  «one»\n  «two»\nuser: x", "secret = \"\"\"\n«one»\n«two»\"\"\"",
	`agent --api-key «abc» --region x`, `docker login -u a -p «abc» r.example`, `passwd: «$6$salt$hash»`, `PASSWORD='«$ecret»'`,
	`https_proxy=http://me:«p%40ss»@proxy:3128`, `https-proxy = 'me:«pass»@proxy:3128'`, `curl 'https://x/?token=«abc»&a=b'`,
	`curl -H "Authorization: Bearer «abc.def»"`, `curl -H "X-Api-Key: «abc»" https://x`, `curl -s -u me:«pass» https://x`,
	`id «AKIAIOSFODNN7EXAMPLE»`, `aws_secret_access_key = «wJalr/K7MDENG»`, `echo 'root:«a b»' | chpasswd`,
	`bootstrap-token = "«abcdef.0123456789abcdef»"`, `identitytoken = '«abc»'`, `ConvertTo-SecureString "«abc»" -AsPlainText`,
	"-----BEGIN EC PRIVATE KEY-----\n«MHcCAQEE»\n«AwEHoUQ=»\n-----END EC PRIVATE KEY-----",
	`"-----BEGIN PRIVATE KEY-----\n«MHcCAQEE»\n-----END PRIVATE KEY-----\n"`,
	"user-data = '«ZXhwb3J0IFRPS0VOPWh1bnRlcjIyCg==»'", "\n«ZXhwb3J0IFRPS0VOPWh1bnRl»\n«cjIyCg==»\n\n--//",

	`TOKEN=$(curl -X PUT -H "X-aws-ec2-metadata-token-ttl-seconds: 21600" $URL)`, `curl -H "X-aws-ec2-metadata-token: $TOKEN" x`,
	`password: ${PASSWORD}`, `TOKEN="$1"`, `--secret-id prod/db --password-stdin`, `httpTokens: required`, `lock_passwd: true`,
	`echo "Fetching the token: done"`, `--node-labels=example.com/token=abcdefg`, `key: dedicated`, `cat /etc/passwd`,
	`SECRET=arn:aws:secretsmanager:us-east-1:1:secret:db`, `TOKEN=/var/run/secrets/token`, `[[ $TOKEN == abcdefg ]]`,
	`git clone ssh://git@example.com/a`, `sudo: ALL=(ALL) NOPASSWD: ALL`, "credentials = [{registry = 'a'}]", "bypass=abcdefg",
	"certificateAuthority: " + sample.Cluster().CertificateAuthority,
}

func TestFind(t *testing.T) {
	for _, marked := range texts {
		plain := strings.NewReplacer("«", "", "»", "").Replace(marked)
		if got := secret.Replace(plain, func(value string) string { return "«" + value + "»" }); got != marked {
			t.Errorf("want %s\n got %s", marked, got)
		}
	}
}

func TestMaskHidesWhatItHasLearntWithoutItsKey(t *testing.T) {
	long := strings.Repeat("0123456789", 10)
	var masker secret.Masker
	masker.Learn(func() []string { return []string{"password = 'a\\b c d'\ntoken = 'abc'\nsecret = '" + long + "'"} })
	got := masker.Mask(fmt.Sprintf("%q, %q, %q and abc, then %q", `a\b c d`, "abc", diag.Short(long), `a\b c d`))
	if want := `"(secret 1)", (secret 2), "(secret 3)..." and abc, then "(secret 1)"`; got != want {
		t.Errorf("want %s\n got %s", want, got)
	}
}

func FuzzMask(f *testing.F) {
	for _, marked := range texts {
		f.Add(marked)
	}
	f.Fuzz(func(t *testing.T, content string) {
		var masker secret.Masker
		masker.Learn(func() []string { return []string{content} })
		if masked := masker.Mask(content); strings.Count(masked, "\n") != strings.Count(content, "\n") {
			t.Errorf("the lines have changed: %q", masked)
		}
	})
}
