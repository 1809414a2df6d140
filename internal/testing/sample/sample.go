// Package sample holds the inputs that the tests of every module share.
package sample

import (
	_ "embed"
	"encoding/base64"

	"github.com/udgen/udgen/userdata"
)

// PEM is a self-signed certificate of the size of a cluster's CA.
//
//go:embed ca.pem
var PEM string

// Families has one family for each encoder.
var Families = []userdata.Family{userdata.AL2, userdata.AL2023, userdata.Bottlerocket, userdata.Windows2022}

// Cluster is a complete set of details.
func Cluster() userdata.Cluster {
	return userdata.Cluster{
		Name: "prod", Endpoint: "https://prod.eks.example.com", ServiceCIDR: "10.100.0.0/16",
		CertificateAuthority: base64.StdEncoding.EncodeToString([]byte(PEM)),
	}
}

// Documents makes a document of each text.
func Documents(texts ...string) []userdata.Document {
	var documents []userdata.Document
	for _, text := range texts {
		documents = append(documents, userdata.Document{Content: text})
	}
	return documents
}

// Taints reads taints in kubectl's form, and panics at an invalid one.
func Taints(texts ...string) []userdata.Taint {
	var taints []userdata.Taint
	for _, text := range texts {
		taint, err := userdata.ParseTaint(text)
		if err != nil {
			panic(err)
		}
		taints = append(taints, taint)
	}
	return taints
}

// The starts of a MIME archive with the boundary B, and of a NodeConfig.
const (
	ArchiveHeaders = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"B\"\n"
	NodeConfig     = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
)

// Archive joins parts, each its headers, an empty line and its body.
func Archive(parts ...string) string {
	archive := ArchiveHeaders
	for _, part := range parts {
		archive += "\n--B\n" + part
	}
	return archive + "\n--B--\n"
}

// ScriptPart is a shell part for Archive. The filename may be empty.
func ScriptPart(filename, script string) string {
	if filename != "" {
		filename = "Content-Disposition: attachment; filename=\"" + filename + "\"\n"
	}
	return "Content-Type: text/x-shellscript\n" + filename + "\n" + script
}
