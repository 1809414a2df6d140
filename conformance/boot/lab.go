//go:build linux

package boot

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// labFolder is a tmpfs that only the lab sees.
const labFolder = "/dev/shm"

type lab struct {
	labSetup
	metadata metadataService
	requests requestLog
	client   *http.Client
}

// runLab is process 1 of its namespace, so all that it starts ends with it.
func runLab() error {
	signal.Ignore(unix.SIGPIPE) // a caller that is gone must not keep it from cleaning up
	l, input := &lab{}, json.NewDecoder(os.Stdin)
	if err := input.Decode(&l.labSetup); err != nil {
		return err
	}
	ctx, cancel := signal.NotifyContext(context.Background(), unix.SIGINT, unix.SIGTERM, unix.SIGHUP)
	defer cancel()
	requests := make(chan Request)
	go func() {
		defer cancel()
		for {
			var request Request
			if input.Decode(&request) != nil {
				return
			}
			requests <- request
		}
	}()

	setUpError := l.setUp(ctx)
	for {
		select {
		case <-ctx.Done():
			return nil
		case request := <-requests:
			answer, err := reply{}, setUpError
			if err == nil {
				answer.Result, err = l.boot(ctx, request)
			}
			if err != nil {
				answer.Error = err.Error()
			}
			_ = json.NewEncoder(os.Stdout).Encode(answer) // if the caller is gone, so is the input
		}
	}
}

func (l *lab) setUp(ctx context.Context) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("cannot make the mounts private: %w", err)
	}
	err := errors.Join(unix.Mount("proc", "/proc", "proc", 0, ""), unix.Mount("tmpfs", labFolder, "tmpfs", 0, ""), setUpLoopback())
	if err != nil {
		return fmt.Errorf("cannot set the lab up: %w", err)
	}
	listener, err := net.Listen("tcp", metadataAddress)
	if err != nil {
		return err
	}
	go func() { _ = http.Serve(listener, &l.metadata) }()
	return errors.Join(l.startMirrorAndProxy(), l.startControlPlane(ctx))
}

// The tokens that image/usr/bin/aws hands out, and the administrator's.
const tokens = "admin,admin,1,system:masters\n" +
	"by-dns-name,system:node:" + privateDNSName + ",2,system:nodes\n" +
	"by-instance-id,system:node:" + instanceID + ",3,system:nodes\n"

// controlPlane has the command line of each of its programs.
var controlPlane = []string{
	"etcd --data-dir etcd --unsafe-no-fsync --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379",
	`kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 --advertise-address 127.0.0.1
		--endpoint-reconciler-type none --service-cluster-ip-range 10.100.0.0/16 --token-auth-file tokens
		--tls-cert-file certificate.pem --tls-private-key-file key.pem --service-account-issuer boot
		--service-account-key-file key.pem --service-account-signing-key-file key.pem
		--authorization-mode Node,RBAC --enable-admission-plugins NodeRestriction`,
}

func (l *lab) startControlPlane(ctx context.Context) error {
	err := writeFiles(labFolder, map[string]string{
		"certificate.pem": string(l.Credentials.Certificate),
		"key.pem":         string(l.Credentials.Key),
		"tokens":          tokens,
	})
	if err != nil {
		return err
	}

	log, err := os.Create(filepath.Join(labFolder, "control-plane.log"))
	if err != nil {
		return err
	}
	defer log.Close()

	for _, line := range controlPlane {
		words := strings.Fields(line)
		command := exec.Command(tool("bin", words[0]), words[1:]...)
		command.Dir = labFolder
		command.Stdout = log
		command.Stderr = log
		if err := command.Start(); err != nil {
			return err
		}
	}

	// A case may give kubelet any certificate, and nothing else is on this network.
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	l.client = &http.Client{Transport: transport, Timeout: 20 * time.Second}

	isReady := waitFor(ctx, 3*time.Minute, func() bool {
		_, err := l.call(ctx, http.MethodGet, apiServer+"/readyz")
		return err == nil
	})
	if !isReady {
		return fmt.Errorf("the API server did not start:\n%s", lastLines(readText(log.Name())))
	}
	return nil
}

// call makes a request as the administrator.
func (l *lab) call(ctx context.Context, method, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer admin")
	response, err := l.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s %s: %s: %s", method, url, response.Status, body)
	}
	return body, err
}

// waitFor reports whether a condition came true in time.
func waitFor(ctx context.Context, limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(40 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

// readText is "" for a file that is not there yet.
func readText(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func lastLines(log string) string {
	lines := strings.SplitAfter(log, "\n")
	if start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "panic: ") }); start >= 0 {
		return lines[start]
	}
	return strings.Join(lines[max(len(lines)-12, 0):], "")
}

// writeFiles writes files below a folder. One that starts with #! is executable.
func writeFiles(folder string, files map[string]string) error {
	for name, content := range files {
		path, mode := filepath.Join(folder, name), fs.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), mode)); err != nil {
			return err
		}
	}
	return nil
}
