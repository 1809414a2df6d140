package present

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/userdata"
)

// SARIFLog is the part of SARIF 2.1.0 that code scanning reads.
type SARIFLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
	FullDescription  sarifText `json:"fullDescription"`
	Help             sarifText `json:"help"`
}

type sarifText struct {
	Text     string `json:"text"`
	Markdown string `json:"markdown,omitempty"`
}

type sarifResult struct {
	RuleID              string            `json:"ruleId"`
	Level               userdata.Severity `json:"level"` // whose three words are SARIF's
	Message             sarifText         `json:"message"`
	Locations           []sarifLocation   `json:"locations"`
	RelatedLocations    []sarifLocation   `json:"relatedLocations,omitempty"`
	PartialFingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	ID               int `json:"id,omitempty"`
	PhysicalLocation struct {
		ArtifactLocation struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region *sarifRegion `json:"region,omitempty"`
	} `json:"physicalLocation"`
	Message *sarifText `json:"message,omitempty"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn,omitempty"`
}

// SARIF has the findings, and every rule. version is udgen's own.
func SARIF(all userdata.Findings, version string) SARIFLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "udgen", Version: version, Rules: lo.Map(finding.Codes(), sarifRuleOf)}

	repeats := map[string]int{}
	for _, f := range all {
		result := sarifResultOf(f)

		fingerprint := fingerprintOf(f)
		repeats[fingerprint]++
		result.PartialFingerprints = map[string]string{"udgen/v1": fmt.Sprint(fingerprint, ":", repeats[fingerprint])}
		run.Results = append(run.Results, result)
	}
	return SARIFLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

func sarifRuleOf(code finding.Code, _ int) sarifRule {
	rule, _ := finding.RuleOf(code) // every code has one
	why, _, _ := strings.Cut(rule.Why, "\n\n")
	help := rule.Why + "\n\n" + rule.Remedy

	return sarifRule{
		ID:               code,
		ShortDescription: sarifText{Text: rule.Title},
		FullDescription:  sarifText{Text: why},
		Help:             sarifText{Text: help, Markdown: help},
	}
}

// linkEscaper keeps the user's text from becoming one of SARIF's links.
var linkEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)

func sarifResultOf(f userdata.Finding) sarifResult {
	result := sarifResult{
		RuleID:    f.Code,
		Level:     f.Severity,
		Message:   sarifText{Text: linkEscaper.Replace(f.Message + detailsOf(f))},
		Locations: []sarifLocation{sarifLocationOf(f.File, f.Line, f.Column)},
	}

	for i, other := range f.Related {
		location := sarifLocationOf(other.File, other.Line, other.Column)
		location.ID, location.Message = i+1, &sarifText{Text: linkEscaper.Replace(other.Message)}
		result.RelatedLocations = append(result.RelatedLocations, location)
	}
	return result
}

// sarifLocationOf is the working directory for a finding of no file, as code scanning refuses a result with no location.
func sarifLocationOf(file string, line, column int) (location sarifLocation) {
	address := url.URL{Path: filepath.ToSlash(filepath.Clean(cmp.Or(file, ".")))}
	if filepath.IsAbs(file) {
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(address.Path, "/")
	}
	location.PhysicalLocation.ArtifactLocation.URI = address.String()

	if line > 0 {
		location.PhysicalLocation.Region = &sarifRegion{StartLine: line, StartColumn: column}
	}
	return location
}

// fingerprintOf leaves out the line's number, which moves, and the message, whose wording may change with udgen's version.
func fingerprintOf(f userdata.Finding) string {
	parts := []string{f.Code, filepath.ToSlash(filepath.Clean(f.File)), f.Resource, strings.TrimSpace(f.Excerpt)}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}
