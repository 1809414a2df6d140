package doctor

import (
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/family"
)

const (
	seeTheNetwork  = "EC2's or EKS's API is out of reach or denied: see the checks route and node-policy"
	correctTheData = "correct the user data; udgen inspect --instance-id shows it"
)

// signs are the known lines of the console, the most telling first. A line must hold all of a sign's pieces.
var signs = []struct {
	pieces []string
	status Status
	hint   string
}{
	{[]string{family.RequiredFailure}, Failed, "read that script's output in /var/log/cloud-init-output.log, or above this line"},
	{[]string{"could not find NodeConfig"}, Failed, "the user data has no NodeConfig: udgen convert --to AL2023 writes one"},
	{[]string{"no config in chain"}, Failed, "the user data has no NodeConfig: udgen convert --to AL2023 writes one"},
	{[]string{"is missing in cluster configuration"}, Failed, correctTheData},
	{[]string{"exceeded max wait time"}, Failed, seeTheNetwork},
	{[]string{"failed to get config template version"}, Failed,
		"the NodeConfig has settings for containerd 2, and the image has containerd 1"},
	{[]string{"nodeadm", "Command failed"}, Failed, "nodeadm stopped, for the reason in that line"},
	{[]string{"[eks-bootstrap]", "ERROR:"}, Failed, "bootstrap.sh stopped, for the reason in that line"},
	{[]string{"Exited with error on line"}, Failed, "bootstrap.sh stopped: read /var/log/cloud-init-output.log"},
	{[]string{"Error parsing TOML user data"}, Failed, correctTheData},
	{[]string{"did not contain 'settings'"}, Failed, correctTheData},
	{[]string{"Error PATCHing '/settings"}, Failed, "Bottlerocket refused a key or a value: " + correctTheData},
	{[]string{"Timed out retrieving private DNS name"}, Failed, seeTheNetwork},
	{[]string{"Error describing instance"}, Failed, seeTheNetwork},
	{[]string{"Error describing cluster"}, Warning, seeTheNetwork},
	{[]string{"Timed-out waiting for EKS"}, Warning, seeTheNetwork},
	{[]string{"Failed to start", "bootstrap container"}, Warning, "if it is essential, the boot has stopped: correct it"},
	{[]string{"Failed to start", "Bootstrap Commands"}, Warning, "if one is essential, the boot has stopped: correct it"},
	{[]string{"bootstrap.sh has been removed"}, Warning, "this user data is for AL2: udgen convert --to AL2023 carries it over"},
	{[]string{"Failed loading yaml blob"}, Warning, "a cloud-config was skipped: " + correctTheData},
	{[]string{"Failed at merging"}, Warning, "a cloud-config was skipped: " + correctTheData},
	{[]string{"Failed to run module scripts"}, Warning, "a script failed: read /var/log/cloud-init-output.log"},
}

// unfinished are the steps that may hang: what a step's lines hold, and what its last does.
var unfinished = []struct{ start, end, what, hint string }{
	{"Fetching instance details", "Instance details populated", "nodeadm is still waiting for EC2", seeTheNetwork},
	{"[eks-bootstrap]", "complete!", "bootstrap.sh has not ended", seeTheNetwork},
	{"running 'modules:final'", "finished at", "cloud-init has not ended, and kubelet waits for it", "look for a script that hangs"},
}

// checkConsole quotes one line at most, since nodeadm logs its whole configuration.
func (f *facts) checkConsole() Check {
	console := f.console.value
	if f.console.err != nil {
		return cannotTell(f.console.err)
	}
	if strings.TrimSpace(console) == "" {
		return say(Unknown, "the console output is empty").hint("EC2 may take some minutes to show it")
	}
	for _, sign := range signs {
		for line := range strings.Lines(console) {
			if lo.EveryBy(sign.pieces, func(piece string) bool { return strings.Contains(line, piece) }) {
				return say(sign.status, "it says: %s", around(line, sign.pieces[0])).hint("%s", f.unlessAutoMode(sign.hint))
			}
		}
	}
	for _, step := range unfinished {
		if strings.Contains(console, step.start) && !strings.Contains(console, step.end) {
			return Check{Status: Warning, Message: step.what, Hint: f.unlessAutoMode(step.hint)}
		}
	}
	if f.isWindows() {
		return say(Unknown, "Windows does not write the bootstrap's log to the console")
	}
	return say(OK, "it has no known line of a failure; kubelet does not write there")
}

// around cuts a line down to what is near a piece of it. The Masker knows a secret that ends in dots.
func around(line, piece string) string {
	const before, length = 60, 300
	start := strings.Index(line, piece)
	if start > before {
		line = line[start:]
	}
	if line = strings.TrimSpace(line); len(line) > length {
		line = line[:length] + "..."
	}
	return strings.ToValidUTF8(line, "")
}

func (f *facts) isWindows() bool {
	return strings.EqualFold(string(f.instance.Platform), "windows") || f.host.Family.IsWindows()
}
