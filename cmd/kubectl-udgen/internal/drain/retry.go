package drain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/udgen/udgen/internal/awsapi"
)

// firstContact is how long a drain with no time-out waits for an API server that has never answered, as the kubeconfig may be wrong.
const firstContact = 10 * time.Second

// isPassing reports whether an error says only that the API server is away for now.
func isPassing(err error) bool {
	if _, isFromAWS := errors.AsType[*awsapi.Error](err); err == nil || isFromAWS {
		return false
	}
	if status, isAnswer := errors.AsType[*apierrors.StatusError](err); isAnswer {
		// The Eviction API also says 500 of a pod with two budgets, which does not pass.
		return status.ErrStatus.Code > http.StatusInternalServerError || strings.Contains(status.Error(), "etcdserver") ||
			apierrors.IsServerTimeout(err) || apierrors.IsTooManyRequests(err)
	}
	_, isOfNetwork := errors.AsType[*net.OpError](err)
	return isOfNetwork || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsProbableEOF(err) ||
		utilnet.IsHTTP2ConnectionLost(err) || utilnet.IsTimeout(err)
}

// patiently repeats a call for as long as the API server is away. limit, if not 0, applies when ctx has no deadline.
func (d *Drainer) patiently(ctx context.Context, limit time.Duration, call func() error) error {
	_, hasDeadline := ctx.Deadline()
	for start, attempt := time.Now(), 0; ; attempt++ {
		err := call()
		if !isPassing(err) || (limit > 0 && !hasDeadline && time.Since(start) > limit) {
			return err
		}
		if attempt == 0 {
			d.Progress.Printf("waiting for the API server: %v\n", err)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", context.Cause(ctx), err)
		case <-time.After(pollInterval):
		}
	}
}
