//go:build linux

package boot

import (
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
)

// A lab has a registry mirror, whose certificate is the cluster's CA, and a proxy. Both only note what they are asked, and refuse it.
const (
	MirrorURL = "https://" + mirrorAddress
	ProxyURL  = "http://" + proxyAddress

	mirrorAddress = "127.0.0.1:5000"
	proxyAddress  = "127.0.0.1:3128"
)

type requestLog struct {
	mutex sync.Mutex
	lines []string
}

func (l *requestLog) handler(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.lines = append(l.lines, name+" "+request.RequestURI)
		http.NotFound(w, request)
	}
}

// take returns the requests since it was last called.
func (l *requestLog) take() (lines []string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	lines, l.lines = l.lines, nil
	return lines
}

func (l *lab) startMirrorAndProxy() error {
	certificate, err := tls.X509KeyPair(l.Credentials.Certificate, l.Credentials.Key)
	if err != nil {
		return err
	}
	mirror, err := tls.Listen("tcp", mirrorAddress, &tls.Config{Certificates: []tls.Certificate{certificate}})
	if err != nil {
		return err
	}
	proxy, err := net.Listen("tcp", proxyAddress)
	if err != nil {
		return err
	}
	for name, listener := range map[string]net.Listener{"mirror": mirror, "proxy": proxy} {
		server := &http.Server{Handler: l.requests.handler(name), ErrorLog: log.New(io.Discard, "", 0)} // a node may refuse the certificate
		go func() { _ = server.Serve(listener) }()
	}
	return nil
}
