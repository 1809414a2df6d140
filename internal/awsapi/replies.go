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
	if err != nil {
		return output, metadata, err
	}

	reply, isHTTP := output.RawResponse.(*smithyhttp.Response)
	if !isHTTP || reply.StatusCode != http.StatusOK {
		return output, metadata, nil
	}

	if err := checkBody(reply); err != nil {
		return output, metadata, errors.Join(err, reply.Body.Close())
	}
	return output, metadata, nil
}

// checkBody looks at the start of the body, and leaves all of it for the SDK to read.
func checkBody(reply *smithyhttp.Response) error {
	buffered := bufio.NewReader(reply.Body)
	reply.Body = struct {
		io.Reader
		io.Closer
	}{Reader: buffered, Closer: reply.Body}

	start, err := buffered.Peek(256)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}

	isXML := bytes.Contains(start, []byte("Response")) && !bytes.Contains(bytes.ToLower(start), []byte("<html"))
	isJSON := bytes.HasPrefix(bytes.TrimSpace(start), []byte("{"))
	if !isXML && !isJSON {
		return errUnreadable
	}
	return nil
}
