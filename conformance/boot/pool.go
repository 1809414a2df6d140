//go:build linux

package boot

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"

	"github.com/udgen/udgen/userdata"
)

// Pool boots nodes side by side, each in a lab of its own.
type Pool struct {
	credentials credentials
	all         []*labProcess
	idle        chan *labProcess
}

// labSetup is the first message to a lab.
type labSetup struct {
	Credentials credentials
	Cgroups     cgroups
}

type labProcess struct {
	command  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	cgroups  cgroups
}

// Start starts that many labs. Close must follow.
func Start(labs int) (*Pool, error) {
	if err := checkHost(); err != nil {
		return nil, err
	}
	hierarchies, err := ownHierarchies()
	if err != nil {
		return nil, err
	}

	pool := &Pool{idle: make(chan *labProcess, labs)}
	if pool.credentials, err = newCredentials(); err != nil {
		return nil, err
	}

	for i := range labs {
		own := cgroups{Hierarchies: hierarchies, Name: fmt.Sprintf("udgen-boot-%d-%d", os.Getpid(), i)}
		lab, err := startLab(labSetup{Credentials: pool.credentials, Cgroups: own})
		if err != nil {
			return nil, errors.Join(err, pool.Close())
		}

		pool.all = append(pool.all, lab)
		pool.idle <- lab
	}
	return pool, nil
}

func startLab(setup labSetup) (*labProcess, error) {
	command := stageCommand("lab", unix.CLONE_NEWNET|unix.CLONE_NEWPID|unix.CLONE_NEWNS)
	command.Stderr = os.Stderr
	requests, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("cannot make the namespaces, as is usual in a container without privileges: %w", err)
	}
	return &labProcess{command, requests, json.NewDecoder(replies), setup.Cgroups}, json.NewEncoder(requests).Encode(setup)
}

// Join returns the cluster with the details that its nodes need to reach a lab's API server.
func (p *Pool) Join(cluster userdata.Cluster) userdata.Cluster {
	cluster.Name = cmp.Or(cluster.Name, "prod")
	cluster.ServiceCIDR = cmp.Or(cluster.ServiceCIDR, "10.100.0.0/16")
	cluster.Endpoint, cluster.CertificateAuthority = apiServer, base64.StdEncoding.EncodeToString(p.credentials.Certificate)
	return cluster
}

// Boot boots one node, and ends it. An error is the harness's own, and no verdict on the node.
func (p *Pool) Boot(request Request) (Result, error) {
	if _, err := os.Stat(kubeletPath(request.Minor)); err != nil {
		return Result{}, fmt.Errorf("%w: run make kubelets, which builds every version", err)
	}

	lab := <-p.idle
	defer func() { p.idle <- lab }()
	var answer reply
	err := json.NewEncoder(lab.requests).Encode(request)
	if err == nil {
		err = lab.replies.Decode(&answer)
	}
	switch {
	case err != nil:
		return Result{}, fmt.Errorf("the lab has ended: %w", err)
	case answer.Error != "":
		return Result{}, errors.New(answer.Error)
	}
	return answer.Result, nil
}

// Close ends the labs, and waits until nothing of them is left.
func (p *Pool) Close() error {
	var errs []error
	for _, lab := range p.all {
		errs = append(errs, lab.requests.Close(), lab.command.Wait())
		errs = append(errs, lab.cgroups.remove()) // in case the lab was killed
	}
	return errors.Join(errs...)
}
