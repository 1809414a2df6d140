// Package kubelet knows what kubelet accepts: labels, taints, the fields of
// its configuration, its flags, and the rules whose breach keeps it from starting.
//
// [Decoder] reads a configuration into a [Set]. [Quoting.Split], [ParseFlags] and [ReadFlags] read a command line into another.
// [Effective] lays one over the other, and [Node.Check] applies the rules to the result.
//
// The tables in the folder data say which fields, flags and feature gates each version has. A rule that differs between versions
// gives an error only if the node is sure to have such a version, and otherwise a warning that names the versions.
package kubelet
