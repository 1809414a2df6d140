// Package fakeaws is an HTTP server that answers the AWS SDK as EC2, EKS, IAM
// and SSM would, and fails in the ways that a test asks for.
package fakeaws

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
)

// Call is one request.
type Call struct {
	Action string
	url.Values
}

// List returns the values of name.1, name.2 and so on.
func (c Call) List(name string) (values []string) {
	for i := 1; c.Has(fmt.Sprint(name, ".", i)); i++ {
		values = append(values, c.Get(fmt.Sprint(name, ".", i)))
	}
	return values
}

// Reply is an answer. The zero Reply closes the connection instead.
type Reply struct {
	Status int
	Body   string
}

// Failure is an error as EC2 words it.
func Failure(status int, code, message string) Reply {
	return Reply{status, "<Response><Errors><Error>" + element("Code", code) + element("Message", message) + "</Error></Errors></Response>"}
}

// Hook stands in front of an action. proceed carries the action out.
type Hook func(call Call, proceed func() Reply) Reply

// Server is one account. Set its Account before the first call.
type Server struct {
	Account
	*httptest.Server

	mutex     sync.Mutex
	calls     []Call
	hooks     map[string]Hook
	tokens    map[string]spentToken
	templates []*template
	instances []*instance
}

type spentToken struct {
	request string
	reply   Reply
}

// Start starts a server on 127.0.0.1. Close stops it.
func Start() *Server {
	s := &Server{Account: newAccount(), hooks: map[string]Hook{}, tokens: map[string]spentToken{}}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// Config points the SDK at the server, and retries without waiting.
func (s *Server) Config() aws.Config {
	return aws.Config{
		Region: "us-east-1", BaseEndpoint: &s.URL, Credentials: aws.AnonymousCredentials{}, HTTPClient: plainBodies{s.Client()},
		Retryer: func() aws.Retryer {
			return retry.NewStandard(func(o *retry.StandardOptions) { o.MaxBackoff, o.RateLimiter = time.Millisecond, ratelimit.None })
		},
	}
}

// plainBodies hides the WriteTo method of the SDK's request bodies. The SDK closes a
// body once the reply's headers are in, after which WriteTo fails with io.EOF. If
// net/http is still checking the body for extra bytes then, it drops the connection
// under the reply. The SDK retries, but a test that counts attempts cannot spare one.
type plainBodies struct{ client *http.Client }

func (p plainBodies) Do(request *http.Request) (*http.Response, error) {
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = struct{ io.ReadCloser }{request.Body}
	}
	return p.client.Do(request)
}

// Environment keeps a process from any AWS but the one at endpoint, and from
// the metadata address.
func Environment(endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint, "AWS_EC2_METADATA_DISABLED=true", "AWS_REGION=us-east-1", "AWS_DEFAULT_REGION=us-east-1",
		"AWS_ACCESS_KEY_ID=made-up", "AWS_SECRET_ACCESS_KEY=made-up", "AWS_CONFIG_FILE=" + os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
}

// On sets the hook of an action, or of every other one if action is "".
func (s *Server) On(action string, hook Hook) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.hooks[action] = hook
}

// First makes the next n calls of an action go through hook.
func (s *Server) First(n int, action string, hook Hook) {
	before := len(s.Calls(action))
	s.On(action, func(call Call, proceed func() Reply) Reply {
		if len(s.Calls(action)) > before+n {
			return proceed()
		}
		return hook(call, proceed)
	})
}

// Answer is a hook that replies without carrying the action out.
func Answer(reply Reply) Hook { return func(Call, func() Reply) Reply { return reply } }

// LoseReply is a hook that carries the action out, and closes the connection.
func LoseReply(_ Call, proceed func() Reply) Reply {
	proceed()
	return Reply{}
}

// Calls returns the calls of the actions that start with one of the prefixes.
func (s *Server) Calls(prefixes ...string) []Call {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(c.Action, prefix) })
	})
}

// Writes returns the calls that change something.
func (s *Server) Writes() []Call { return s.Calls("Create", "Modify", "Delete", "Terminate") }

func readCall(request *http.Request) Call {
	body, _ := io.ReadAll(request.Body)
	var parameter struct{ Name string }
	switch route := request.URL.Path; {
	case strings.Contains(route, "/access-entries/"):
		return Call{"DescribeAccessEntry", url.Values{}}
	case strings.Contains(route, "/node-groups/"):
		return Call{"DescribeNodegroup", url.Values{}}
	case strings.HasPrefix(route, "/clusters/"):
		return Call{"DescribeCluster", url.Values{"Name": {path.Base(route)}}}
	case json.Unmarshal(body, &parameter) == nil:
		return Call{"GetParameter", url.Values{"Name": {parameter.Name}}}
	}
	values, _ := url.ParseQuery(string(body))
	return Call{values.Get("Action"), values}
}

func (s *Server) serve(w http.ResponseWriter, request *http.Request) {
	call := readCall(request)
	s.mutex.Lock()
	s.calls = append(s.calls, call)
	hook, hooked := s.hooks[call.Action]
	if !hooked {
		hook = s.hooks[""]
	}
	s.mutex.Unlock()
	if hook == nil {
		hook = func(_ Call, proceed func() Reply) Reply { return proceed() }
	}
	reply := hook(call, func() Reply { return s.once(call) })
	if reply.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(reply.Status)
	_, _ = io.WriteString(w, reply.Body)
}

// once honours client tokens as EC2 does.
func (s *Server) once(call Call) Reply {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	token := call.Get("ClientToken")
	if spent, seen := s.tokens[token]; seen && spent.request == call.Encode() {
		return spent.reply
	} else if seen {
		return Failure(http.StatusBadRequest, "IdempotentParameterMismatch", "the token was used with other parameters")
	}
	reply := s.act(call)
	if token != "" && reply.Status == http.StatusOK {
		s.tokens[token] = spentToken{call.Encode(), reply}
	}
	return reply
}

func (s *Server) act(call Call) Reply {
	action, known := map[string]func(Call) Reply{
		"DescribeCluster": s.describeCluster, "DescribeAccessEntry": s.describeAccessEntry, "GetParameter": s.getParameter,
		"GetInstanceProfile": s.instanceProfile, "ListInstanceProfilesForRole": s.instanceProfile,
		"DescribeImages": s.describeImages, "DescribeInstanceTypes": s.describeInstanceTypes,
		"DescribeSubnets": s.describeSubnets, "DescribeSecurityGroups": s.describeSecurityGroups,
		"DescribeLaunchTemplates": s.onTemplate, "DescribeLaunchTemplateVersions": s.onTemplate, "CreateLaunchTemplate": s.createTemplate,
		"CreateLaunchTemplateVersion": s.onTemplate, "ModifyLaunchTemplate": s.onTemplate, "DeleteLaunchTemplate": s.onTemplate,
		"CreateFleet":       s.onTemplate,
		"DescribeInstances": s.describeInstances, "DescribeInstanceAttribute": s.instanceUserData, "TerminateInstances": s.terminate,
	}[call.Action]
	if !known {
		return Failure(http.StatusBadRequest, "InvalidAction", call.Action)
	}
	return action(call)
}

func element[T any](name string, value T) string {
	return wrap(name, html.EscapeString(fmt.Sprint(value)))
}

func wrap(name string, inner ...string) string {
	return "<" + name + ">" + strings.Join(inner, "") + "</" + name + ">"
}

func success(inner ...string) Reply { return Reply{http.StatusOK, wrap("Response", inner...)} }
