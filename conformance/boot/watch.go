//go:build linux

package boot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sys/unix"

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

func (l *lab) boot(ctx context.Context, request Request) (result Result, err error) {
	if err := l.forgetLastNode(ctx); err != nil {
		return result, err
	}
	l.metadata.userData.Store(&request.UserData)
	setup, err := json.Marshal(nodeSetup{l.labSetup, request})
	if err != nil {
		return result, err
	}
	syslog, err := net.ListenPacket("unixgram", filepath.Join(logFolder, "syslog"))
	if err != nil {
		return result, err
	}
	defer syslog.Close()
	go discard(syslog)

	var said bytes.Buffer
	node := stageCommand("node", unix.CLONE_NEWNS|unix.CLONE_NEWPID|unix.CLONE_NEWUTS|unix.CLONE_NEWIPC)
	node.Stdin, node.Stdout, node.Stderr = bytes.NewReader(setup), &said, &said
	if err := node.Start(); err != nil {
		return result, err
	}
	running, ended := context.WithCancel(ctx)
	waited := make(chan error, 1)
	go func() {
		waited <- node.Wait()
		ended()
	}()
	if request.Probes == nil {
		result = l.watch(running, request, fmt.Sprintf("/proc/%d/root", node.Process.Pid))
	} else {
		<-running.Done()
	}
	endedByItself := running.Err() != nil
	_ = node.Process.Kill() // it may have ended; with it ends every process of its namespace
	exit := <-waited
	result.Requests = l.requests.take()

	switch {
	case request.Probes != nil && exit == nil:
		err = json.Unmarshal(said.Bytes(), &result.Probes)
	case endedByItself && unitResult("nodeadm-config") == "":
		err = fmt.Errorf("the node's sandbox ended early: %w\n%s", exit, &said)
	case endedByItself:
		result = Result{Failure: "systemd", Log: "the node shut down"}
	}
	return result, errors.Join(err, l.Cgroups.remove())
}

func discard(connection net.PacketConn) {
	for buffer := make([]byte, 1024); ; {
		if _, _, err := connection.ReadFrom(buffer); err != nil {
			return
		}
	}
}

func (l *lab) forgetLastNode(ctx context.Context) error {
	errs := []error{os.RemoveAll(logFolder), os.Mkdir(logFolder, 0o755)}
	for _, collection := range []string{
		"/api/v1/nodes", "/apis/storage.k8s.io/v1/csinodes", "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases",
	} {
		_, err := l.call(ctx, http.MethodDelete, apiServer+collection)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

type registeredNode struct {
	Metadata struct{ Labels map[string]string }
	Spec     struct{ Taints []userdata.Taint }
	Status   struct {
		Capacity        map[string]string
		Conditions      []condition
		DaemonEndpoints struct{ KubeletEndpoint struct{ Port int } }
	}
}

type condition struct{ Type, Status string }

func (l *lab) readyNode(ctx context.Context) *registeredNode {
	var list struct{ Items []*registeredNode }
	body, _ := l.call(ctx, http.MethodGet, apiServer+"/api/v1/nodes")
	if json.Unmarshal(body, &list) != nil || len(list.Items) == 0 ||
		!slices.Contains(list.Items[0].Status.Conditions, condition{"Ready", "True"}) {
		return nil
	}
	return list.Items[0]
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

func (l *lab) watch(ctx context.Context, request Request, root string) (result Result) {
	var node *registeredNode
	decided := waitFor(ctx, joinLimit, func() bool {
		result.Failure, result.Log = failure()
		if result.Failure == "" {
			node = l.readyNode(ctx)
		}
		return result.Failure != "" || node != nil
	})
	if !decided {
		result.Failure, result.Log = "kubelet", "no Node became Ready in time\n"+lastLines(unitLog("kubelet"))
	}
	if node != nil {
		l.describe(ctx, node, request, &result)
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
	result.Files = lo.SliceToMap(request.Files, func(path string) (string, string) { return path, readText(root + path) })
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
