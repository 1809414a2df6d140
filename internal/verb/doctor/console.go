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

// knownLine is a line of the console that shows a fault. The line must have all the pieces.
type knownLine struct {
	pieces []string
	status Status
	hint   string
}

// knownLines start with those that say the most about the cause.
var knownLines = []knownLine{
	{
		pieces: []string{family.RequiredFailure}, status: Failed,
		hint: "read that script's output in /var/log/cloud-init-output.log, or above this line",
	},
	{
		pieces: []string{"could not find NodeConfig"}, status: Failed,
		hint: "the user data has no NodeConfig: udgen convert --to AL2023 writes one",
	},
	{
		pieces: []string{"no config in chain"}, status: Failed,
		hint: "the user data has no NodeConfig: udgen convert --to AL2023 writes one",
	},
	{pieces: []string{"is missing in cluster configuration"}, status: Failed, hint: correctTheData},
	{pieces: []string{"exceeded max wait time"}, status: Failed, hint: seeTheNetwork},
	{
		pieces: []string{"failed to get config template version"}, status: Failed,
		hint: "the NodeConfig has settings for containerd 2, and the image has containerd 1",
	},
	{pieces: []string{"nodeadm", "Command failed"}, status: Failed, hint: "nodeadm stopped, for the reason in that line"},
	{pieces: []string{"[eks-bootstrap]", "ERROR:"}, status: Failed, hint: "bootstrap.sh stopped, for the reason in that line"},
	{pieces: []string{"Exited with error on line"}, status: Failed, hint: "bootstrap.sh stopped: read /var/log/cloud-init-output.log"},
	{pieces: []string{"Error parsing TOML user data"}, status: Failed, hint: correctTheData},
	{pieces: []string{"did not contain 'settings'"}, status: Failed, hint: correctTheData},
	{pieces: []string{"Error PATCHing '/settings"}, status: Failed, hint: "Bottlerocket refused a key or a value: " + correctTheData},
	{pieces: []string{"Timed out retrieving private DNS name"}, status: Failed, hint: seeTheNetwork},
	{pieces: []string{"Error describing instance"}, status: Failed, hint: seeTheNetwork},
	{pieces: []string{"Error describing cluster"}, status: Warning, hint: seeTheNetwork},
	{pieces: []string{"Timed-out waiting for EKS"}, status: Warning, hint: seeTheNetwork},
	{
		pieces: []string{"Failed to start", "bootstrap container"}, status: Warning,
		hint: "if it is essential, the boot has stopped: correct it",
	},
	{
		pieces: []string{"Failed to start", "Bootstrap Commands"}, status: Warning,
		hint: "if one is essential, the boot has stopped: correct it",
	},
	{
		pieces: []string{"bootstrap.sh has been removed"}, status: Warning,
		hint: "this user data is for AL2: udgen convert --to AL2023 carries it over",
	},
	{pieces: []string{"Failed loading yaml blob"}, status: Warning, hint: "a cloud-config was skipped: " + correctTheData},
	{pieces: []string{"Failed at merging"}, status: Warning, hint: "a cloud-config was skipped: " + correctTheData},
	{pieces: []string{"Failed to run module scripts"}, status: Warning, hint: "a script failed: read /var/log/cloud-init-output.log"},
}

// stepsThatMayHang have a piece of each step's first line, and of its last.
var stepsThatMayHang = []struct{ start, end, message, hint string }{
	{
		start: "Fetching instance details", end: "Instance details populated",
		message: "nodeadm is still waiting for EC2", hint: seeTheNetwork,
	},
	{start: "[eks-bootstrap]", end: "complete!", message: "bootstrap.sh has not finished", hint: seeTheNetwork},
	{
		start: "running 'modules:final'", end: "finished at",
		message: "cloud-init has not finished, and kubelet waits for it", hint: "look for a script that hangs",
	},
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

	for _, known := range knownLines {
		if line, isFound := known.findIn(console); isFound {
			return say(known.status, "it says: %s", around(line, known.pieces[0])).hint("%s", f.unlessAutoMode(known.hint))
		}
	}

	for _, step := range stepsThatMayHang {
		if strings.Contains(console, step.start) && !strings.Contains(console, step.end) {
			return Check{Status: Warning, Message: step.message, Hint: f.unlessAutoMode(step.hint)}
		}
	}

	if f.isWindows() {
		return say(Unknown, "Windows does not write the bootstrap's log to the console")
	}
	return say(OK, "it shows no known failure; kubelet does not log there")
}

func (k knownLine) findIn(console string) (string, bool) {
	for line := range strings.Lines(console) {
		if lo.EveryBy(k.pieces, func(piece string) bool { return strings.Contains(line, piece) }) {
			return line, true
		}
	}
	return "", false
}

// around cuts a line down to what is near a piece of it. The Masker knows a secret that ends in dots.
func around(line, piece string) string {
	const before, length = 60, 300
	start := strings.Index(line, piece)
	if start > before {
		line = line[start:]
	}

	line = strings.TrimSpace(line)
	if len(line) > length {
		line = line[:length] + "..."
	}
	return strings.ToValidUTF8(line, "")
}

func (f *facts) isWindows() bool {
	return strings.EqualFold(string(f.instance.Platform), "windows") || f.host.Family.IsWindows()
}
