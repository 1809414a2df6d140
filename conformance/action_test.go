//go:build linux

package conformance

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/testing/manual"
	"github.com/udgen/udgen/internal/testing/sample"
)

// action is what the test needs of action.yml.
type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct {
		Steps []struct {
			Name, If, Run string
			Env           map[string]string
		}
	}
}

// job plays GitHub's runner for one job.
type job struct {
	workspace, temp string
	// context has the values of expressions such as inputs.path, and variables those of the runner's environment.
	context, variables map[string]string
}

var contextExpression = regexp.MustCompile(`^\$\{\{ ([\w.]+) }}$`)

// run runs the action's own steps, and returns their output and whether one has failed. The host has Go already.
func (j job) run(t *testing.T) (log string, hasFailed bool) {
	var a action
	check(t, yaml.Unmarshal([]byte(manual.Read(t, "action.yml")), &a))

	valueOf := func(name string) string {
		input, _ := strings.CutPrefix(name, "inputs.")
		return cmp.Or(j.context[name], a.Inputs[input].Default)
	}

	for _, step := range a.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("the step %q has an expression in its script", step.Name)
		}

		isComment := step.If == "${{ !cancelled() && inputs.comment == 'true' }}"
		if step.If != "" && !isComment {
			t.Fatalf("the test does not know the condition %s", step.If)
		}
		if step.Run == "" || (isComment && valueOf("inputs.comment") != "true") || (!isComment && hasFailed) {
			continue
		}

		shell := exec.CommandContext(t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		shell.Dir, shell.Env = j.workspace, j.environment()
		for name, value := range step.Env {
			shell.Env = append(shell.Env, name+"="+valueOf(contextExpression.FindStringSubmatch(value)[1]))
		}

		printed, err := shell.CombinedOutput()
		log += string(printed)
		hasFailed = hasFailed || err != nil
	}
	return log, hasFailed
}

func (j job) environment() []string {
	all := append(os.Environ(),
		"GITHUB_ACTION_PATH="+sample.Root(), "RUNNER_TEMP="+j.temp, "GITHUB_STEP_SUMMARY="+filepath.Join(j.temp, "summary"),
		"GITHUB_JOB=udgen", "GITHUB_REPOSITORY=team/infra", "PATH="+j.temp+":"+os.Getenv("PATH"),
	)
	for name, value := range j.variables {
		all = append(all, name+"="+value)
	}
	return all
}

// takeFile reads one of the job's files, and removes it for the next run.
func (j job) takeFile(t *testing.T, name string) string {
	content, _ := os.ReadFile(filepath.Join(j.temp, name)) // one that is missing counts as empty
	check(t, os.RemoveAll(filepath.Join(j.temp, name)))
	return string(content)
}

// ghStandIn keeps the body of one comment. Before that it lists another, in which a person has copied the marker.
const ghStandIn = `#!/usr/bin/env bash
set -eu
cd "$RUNNER_TEMP"
case $* in
  *--paginate*)
    touch comment
    jq -n --rawfile body comment '[{id: 1, user: {type: "User"}, body: env.UDGEN_MARKER}, {id: 7, user: {type: "Bot"}, body: $body}]' |
      jq -r "${*: -1}" ;;
  *)
    field=${*: -1}
    cp "${field#body=@}" comment
    echo "$4 $5" >>calls ;;
esac
`

func gitIn(t *testing.T, folder string, args ...string) string {
	t.Helper()
	asAnyone := []string{"git", "-c", "user.name=test", "-c", "user.email=test@example.com"}
	return strings.TrimSpace(command(t, append(asAnyone, args...)...).in(folder).exits(t, 0))
}

// oddFolder would do harm if a shell or GitHub took it for more than a name.
const oddFolder = "::error::$(touch hacked) `x`"

// newPullRequest makes a repository with Terraform, a chart and an old fault. Its pull request adds a fault, and changes the chart.
func newPullRequest(t *testing.T) (origin string) {
	origin = t.TempDir()
	check(t, os.CopyFS(filepath.Join(origin, "chart"), os.DirFS(filepath.Join(sample.Root(), "testdata/repository/chart"))))
	check(t, os.Mkdir(filepath.Join(origin, oddFolder), 0o700))

	terraform := manual.Blocks(t, "README.md", "hcl")[0]
	write(t, filepath.Join(origin, "old.yaml"), "apiVersion: udgen/v1\nkind: NodeGroup\nfamily: AL2023\nlabels: {kubernetes.io/old: a}\n")
	write(t, filepath.Join(origin, oddFolder, "main.tf"), strings.Replace(terraform, "node-role.kubernetes.io/", "", 1))
	gitIn(t, origin, "init", "-q", "-b", "main")
	gitIn(t, origin, "add", ".")
	gitIn(t, origin, "commit", "-qm", "Start")

	gitIn(t, origin, "switch", "-qc", "change")
	write(t, filepath.Join(origin, oddFolder, "main.tf"), terraform)
	command(t, "sed", "-i", "s/^spec:/spec:\\n  detailedMonitoring: true/", "chart/templates/class.yaml").in(origin).exits(t, 0)
	gitIn(t, origin, "commit", "-qam", "Change")

	gitIn(t, origin, "switch", "-qc", "merged", "main")
	gitIn(t, origin, "merge", "-q", "--no-ff", "-m", "Merge", "change")
	return origin
}

// checkOut clones one commit, as actions/checkout does.
func checkOut(t *testing.T, origin, branch, temp string) job {
	workspace := t.TempDir()
	gitIn(t, workspace, "clone", "-q", "--depth=1", "--branch", branch, "file://"+origin, ".")

	variables := map[string]string{"GITHUB_REF": "refs/heads/" + branch, "GITHUB_SHA": gitIn(t, workspace, "rev-parse", "HEAD")}
	return job{workspace: workspace, temp: temp, context: map[string]string{}, variables: variables}
}

func TestTheActionsSteps(t *testing.T) {
	origin, temp := newPullRequest(t), t.TempDir()
	check(t, os.Chmod(write(t, filepath.Join(temp, "gh"), ghStandIn), 0o700)) //nolint:gosec // it is a program

	t.Run("a pull request", func(t *testing.T) {
		j := checkOut(t, origin, "merged", temp)
		j.variables["GITHUB_REF"] = "refs/pull/5/merge"
		j.context["github.event.pull_request.number"] = "5"

		log, hasFailed := j.run(t)
		commands := regexp.MustCompile(`(?m)^::.*`).FindAllString(log, -1)
		if !hasFailed || len(commands) != 1 {
			t.Fatalf("want a failure with one annotation:\n%s", log)
		}
		says(t, commands[0], "::error file=%3A%3Aerror%3A%3A$(touch hacked) `x`/main.tf,line=", "title=label-restricted")
		says(t, j.takeFile(t, "summary"), "**Nodes would be replaced** in `web`", "### Errors", "node-role.kubernetes.io/gpu")
		equal(t, "calls with no comment asked for", "", j.takeFile(t, "calls"))

		j.context["inputs.comment"], j.context["inputs.path"] = "true", "chart\n"+oddFolder+"\n"
		j.run(t)
		j.run(t)
		equal(t, "calls", "POST repos/team/infra/issues/5/comments\nPATCH repos/team/infra/issues/comments/7\n", j.takeFile(t, "calls"))
		says(t, j.takeFile(t, "comment"), "<!-- udgen: udgen -->\n- **Nodes would be replaced**")
		equal(t, "changes to the workspace", "", gitIn(t, j.workspace, "status", "--short"))
	})

	t.Run("a push that brings no fault", func(t *testing.T) {
		j := checkOut(t, origin, "change", temp)
		j.context["github.event.before"], j.context["inputs.path"] = gitIn(t, origin, "rev-parse", "main"), "chart\nold.yaml"

		if log, hasFailed := j.run(t); hasFailed {
			t.Errorf("the old fault fails the job:\n%s", log)
		}
	})

	t.Run("the first push of a branch, and a forced one", func(t *testing.T) {
		for _, digit := range []string{"0", "1"} {
			j := checkOut(t, origin, "main", temp)
			j.context["github.event.before"] = strings.Repeat(digit, 40)

			log, hasFailed := j.run(t)
			equal(t, "has failed", true, hasFailed)
			says(t, log, "::error file=old.yaml")
		}
	})

	t.Run("a base that does not exist", func(t *testing.T) {
		j := checkOut(t, origin, "main", temp)
		j.context["inputs.base"] = "origin/$(touch hacked)"
		j.takeFile(t, "summary")

		log, hasFailed := j.run(t)
		equal(t, "has failed", true, hasFailed)
		says(t, log, "git has no commit")
		says(t, j.takeFile(t, "summary"), "could not compare")
		equal(t, "changes to the workspace", "", gitIn(t, j.workspace, "status", "--short"))
	})
}

func TestThePreCommitHook(t *testing.T) {
	t.Setenv("PRE_COMMIT_HOME", t.TempDir())
	t.Setenv("GOMODCACHE", strings.TrimSpace(command(t, "go", "env", "GOMODCACHE").exits(t, 0))) // pre-commit moves GOPATH

	repository := t.TempDir()
	write(t, filepath.Join(repository, "main.tf"), manual.Blocks(t, "README.md", "hcl")[0])
	gitIn(t, repository, "init", "-q")
	gitIn(t, repository, "add", ".")

	said := command(t, "pre-commit", "try-repo", sample.Root(), "udgen-validate").in(repository).exits(t, 1)
	says(t, said, "main.tf:", "[label-restricted]")
}
