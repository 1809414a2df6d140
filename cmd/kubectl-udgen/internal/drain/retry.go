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

const (
	// firstContactLimit is how long a drain with no time-out waits for an API server that has never answered,
	// as the kubeconfig may be wrong.
	firstContactLimit = 10 * time.Second
	noLimit           = time.Duration(0)
)

// isUnavailable reports whether an error says only that the API server does not answer for now.
func isUnavailable(err error) bool {
	if _, isFromAWS := errors.AsType[*awsapi.Error](err); err == nil || isFromAWS {
		return false
	}

	if status, isAnswer := errors.AsType[*apierrors.StatusError](err); isAnswer {
		// A 500 alone is not enough: the Eviction API gives it for a pod with two budgets, which waiting does not cure.
		isDown := status.ErrStatus.Code > http.StatusInternalServerError || strings.Contains(status.Error(), "etcdserver")
		isBusy := apierrors.IsServerTimeout(err) || apierrors.IsTooManyRequests(err)
		return isDown || isBusy
	}

	_, isOfNetwork := errors.AsType[*net.OpError](err)
	isCutOff := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsProbableEOF(err)
	return isOfNetwork || isCutOff || utilnet.IsHTTP2ConnectionLost(err) || utilnet.IsTimeout(err)
}

// retryWhileUnavailable repeats a call until the API server answers it. The limit applies only if ctx has no deadline.
func (d *Drainer) retryWhileUnavailable(ctx context.Context, limit time.Duration, call func() error) error {
	_, hasDeadline := ctx.Deadline()
	isLimited := limit != noLimit && !hasDeadline
	start := time.Now()

	for attempt := 0; ; attempt++ {
		err := call()
		isOutOfTime := isLimited && time.Since(start) > limit
		if !isUnavailable(err) || isOutOfTime {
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
