//go:build linux

package boot

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/udgen/udgen/userdata"
)

// logFolder is where the lab reads what the node writes to /var/log/boot.
const logFolder = labFolder + "/logs"

// joinLimit ends a boot in which nothing fails and no Node gets Ready.
const joinLimit = 30 * time.Second

func unitLog(unit string) string { return readText(filepath.Join(logFolder, unit+".service.log")) }

// unitResult is "" until the unit has stopped.
func unitResult(unit string) string {
	return strings.TrimSpace(readText(filepath.Join(logFolder, unit+".service.result")))
}

type registeredNode struct {
	Metadata struct{ Labels map[string]string }
	Spec     struct{ Taints []userdata.Taint }
	Status   struct {
		NodeInfo        struct{ BootID string }
		Capacity        map[string]string
		Conditions      []condition
		DaemonEndpoints struct{ KubeletEndpoint struct{ Port int } }
	}
}

type condition struct{ Type, Status string }

// readyNode is nil until the Node is Ready in this boot. After a reboot it still looks Ready from the one before.
func (l *lab) readyNode(ctx context.Context, setup nodeSetup) *registeredNode {
	var list struct{ Items []*registeredNode }
	body, _ := l.call(ctx, http.MethodGet, apiServer+"/api/v1/nodes")
	if json.Unmarshal(body, &list) != nil || len(list.Items) == 0 {
		return nil
	}

	node := list.Items[0]
	isOfEarlierBoot := setup.IsReboot && node.Status.NodeInfo.BootID != setup.BootID
	if isOfEarlierBoot || !slices.Contains(node.Status.Conditions, condition{"Ready", "True"}) {
		return nil
	}
	return node
}

var refusedNode = regexp.MustCompile(`Unable to register node.*(is invalid|is forbidden).*`)

// failure names the unit that is sure to keep the node out, with its log.
func failure() (unit, log string) {
	for _, unit := range []string{"nodeadm-config", "nodeadm-run"} {
		if result := unitResult(unit); result != "" && result != "success" {
			return unit, lastLines(unitLog(unit))
		}
	}
	switch {
	case unitResult("containerd") != "" && unitResult("containerd") != "success":
		return "containerd", lastLines(unitLog("containerd"))
	case unitResult("kubelet") != "" && (unitResult("kubelet") != "success" || unitResult("boot-finished") == "exit-code"):
		return "kubelet", pluginFailure.FindString(unitLog("containerd")) + lastLines(unitLog("kubelet"))
	case unitResult("boot-finished") == "exit-code":
		return "nodeadm-run", "the boot ended, and kubelet was never started\n"
	}
	if refusals := refusedNode.FindAllString(unitLog("kubelet"), 2); len(refusals) == 2 {
		return "kubelet", refusals[0]
	}
	return "", ""
}

var (
	// containerd stays up without its CRI plugin, and leaves it to kubelet to fail.
	pluginFailure = regexp.MustCompile(`failed to load plugin.*cri.*\n`)
	scriptRun     = regexp.MustCompile(`Running command \['/var/lib/cloud/[^']*/(?:scripts|boothooks)/(?:per-[a-z]+/)?([^']+)'\]`)
)

func (l *lab) watch(ctx context.Context, setup nodeSetup, root string) (result Result) {
	var node *registeredNode
	decided := waitFor(ctx, joinLimit, func() bool {
		result.Failure, result.Log = failure()
		if result.Failure == "" {
			node = l.readyNode(ctx, setup)
		}
		return result.Failure != "" || node != nil
	})
	if !decided {
		result.TimedOut = true
		result.Failure, result.Log = "kubelet", "no Node became Ready in time\n"+lastLines(unitLog("kubelet"))
	}

	if setup.WaitForScripts {
		waitFor(ctx, joinLimit, func() bool { return unitResult("post-bootstrap-finished") != "" })
	}
	if node != nil {
		l.describe(ctx, node, setup.Request, &result)
		// The unit does not hold up the join, and its scripts may take any time.
		if _, err := os.Stat(root + "/etc/systemd/system/udgen-post-bootstrap.service"); err == nil {
			waitFor(ctx, 5*time.Second, func() bool { return unitResult("post-bootstrap-finished") != "" })
		}
		result.Failure, result.Log = failure()
		result.Joined = result.Failure == ""
	}

	for _, match := range scriptRun.FindAllStringSubmatch(readText(filepath.Join(logFolder, "cloud-init.log")), -1) {
		result.Scripts = append(result.Scripts, match[1])
	}
	result.Output = unitLog("cloud-init") + unitLog("cloud-final") + unitLog("udgen-post-bootstrap")
	result.Files = lo.SliceToMap(setup.Files, func(path string) (string, string) { return path, readText(root + path) })
	return result
}

func (l *lab) describe(ctx context.Context, node *registeredNode, request Request, result *Result) {
	result.Labels, result.Pods = node.Metadata.Labels, node.Status.Capacity["pods"]
	// No controller is there to remove these two.
	result.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint userdata.Taint) bool {
		return taint.Key == "node.kubernetes.io/not-ready" || taint.Key == "node.cloudprovider.kubernetes.io/uninitialized"
	})
	kubelet := fmt.Sprintf("https://127.0.0.1:%d", node.Status.DaemonEndpoints.KubeletEndpoint.Port)
	var configz struct{ KubeletConfig map[string]any }
	if body, err := l.call(ctx, http.MethodGet, kubelet+"/configz"); err == nil && json.Unmarshal(body, &configz) == nil {
		result.Config = configz.KubeletConfig
	}
	if request.WithMetrics {
		metrics, _ := l.call(ctx, http.MethodGet, kubelet+"/metrics")
		result.Metrics = string(metrics)
	}
}
