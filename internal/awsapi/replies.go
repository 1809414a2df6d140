package awsapi

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

var errUnreadable = errors.New("the reply is not AWS's: a proxy or a portal may have answered")

// Strict makes an error of a reply that says 200 and is empty or a web page. The SDK takes that for an empty list.
func Strict(config aws.Config) aws.Config {
	config.APIOptions = append(slices.Clip(config.APIOptions), func(stack *middleware.Stack) error {
		return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("StrictReply", checkReply), middleware.After)
	})
	return config
}

func checkReply(ctx context.Context, input middleware.DeserializeInput, next middleware.DeserializeHandler) (
	middleware.DeserializeOutput, middleware.Metadata, error,
) {
	output, metadata, err := next.HandleDeserialize(ctx, input)
	reply, isHTTP := output.RawResponse.(*smithyhttp.Response)
	if err != nil || !isHTTP || reply.StatusCode != http.StatusOK {
		return output, metadata, err
	}
	body := bufio.NewReader(reply.Body)
	reply.Body = struct {
		io.Reader
		io.Closer
	}{body, reply.Body}
	start, err := body.Peek(256)
	if err != nil && !errors.Is(err, io.EOF) {
		return output, metadata, errors.Join(err, reply.Body.Close())
	}
	isXML := bytes.Contains(start, []byte("Response")) && !bytes.Contains(bytes.ToLower(start), []byte("<html"))
	if !isXML && !bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) {
		return output, metadata, errors.Join(errUnreadable, reply.Body.Close())
	}
	return output, metadata, nil
}
