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
	"strings"

	"golang.org/x/sys/unix"
)

// rebootLimit ends a node that reboots at every boot.
const rebootLimit = 3

// boot starts a node on a new disk, and starts it again for as long as it reboots.
func (l *lab) boot(ctx context.Context, request Request) (result Result, err error) {
	if err := errors.Join(l.forgetLastNode(ctx), mountDisk()); err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, unix.Unmount(nodeRoot, unix.MNT_DETACH)) }()

	syslog, err := net.ListenPacket("unixgram", filepath.Join(logFolder, "syslog"))
	if err != nil {
		return result, err
	}
	defer syslog.Close()
	go discard(syslog)
	l.metadata.userData.Store(&request.UserData)

	mustReboot := request.Reboot
	for reboots := range rebootLimit + 1 {
		result, err = l.powerOn(ctx, nodeSetup{labSetup: l.labSetup, Request: request, BootID: newBootID(), IsReboot: reboots > 0})
		result.Reboots = reboots

		switch {
		case err != nil:
			return result, err
		case hasRebootedItself():
		case result.Joined && mustReboot:
			mustReboot = false
		default:
			return result, nil
		}

		if err := forgetUnitResults(); err != nil {
			return result, err
		}
	}
	return Result{Failure: "systemd", Log: "the node keeps rebooting", Reboots: rebootLimit}, nil
}

// powerOn runs one boot until the node has joined, failed or ended, and leaves no process of it.
func (l *lab) powerOn(ctx context.Context, setup nodeSetup) (result Result, err error) {
	encoded, err := json.Marshal(setup)
	if err != nil {
		return result, err
	}
	var said bytes.Buffer
	node := stageCommand("node", unix.CLONE_NEWNS|unix.CLONE_NEWPID|unix.CLONE_NEWUTS|unix.CLONE_NEWIPC)
	node.Stdin, node.Stdout, node.Stderr = bytes.NewReader(encoded), &said, &said
	if err := node.Start(); err != nil {
		return result, err
	}

	running, ended := context.WithCancel(ctx)
	waited := make(chan error, 1)
	go func() {
		waited <- node.Wait()
		ended()
	}()
	if setup.Probes == nil {
		result = l.watch(running, setup, fmt.Sprintf("/proc/%d/root", node.Process.Pid))
	} else {
		<-running.Done()
	}
	if unitResult("shutdown") != "" {
		waitFor(ctx, joinLimit, func() bool { return running.Err() != nil })
	}

	endedByItself := running.Err() != nil
	_ = node.Process.Kill() // it may have ended; with it ends every process of its namespace
	exit := <-waited
	result.Requests = l.requests.take()

	switch {
	case setup.Probes != nil && exit == nil:
		err = json.Unmarshal(said.Bytes(), &result.Probes)
	case endedByItself && unitResult("nodeadm-config") == "":
		err = fmt.Errorf("the node's sandbox ended early: %w\n%s", exit, &said)
	case endedByItself:
		result = Result{Failure: "systemd", Log: "the node shut down"}
	}
	return result, errors.Join(err, l.Cgroups.remove())
}

func hasRebootedItself() bool { return unitResult("end-for@reboot") != "" }

// newBootID asks the kernel, which gives another UUID at each read.
func newBootID() string { return strings.TrimSpace(readText("/proc/sys/kernel/random/uuid")) }

func mountDisk() error {
	if err := os.MkdirAll(nodeRoot, 0o755); err != nil {
		return err
	}
	// The size is nominal, and well above what nodeadm reserves.
	return unix.Mount("tmpfs", nodeRoot, "tmpfs", 0, "size=20g,mode=755")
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

// forgetUnitResults leaves the units' logs, to which the next boot adds.
func forgetUnitResults() error {
	results, err := filepath.Glob(filepath.Join(logFolder, "*.result"))
	for _, result := range results {
		err = errors.Join(err, os.Remove(result))
	}
	return err
}
