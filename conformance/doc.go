// Package conformance checks udgen's output against the programs that read it,
// and its rules against those of Kubernetes and Karpenter. It has only tests.
//
// make conformance installs the programs and puts them on PATH. A test fails,
// and never skips, if one is missing.
package conformance
