// Package al2023 reads and writes the user data of Amazon Linux 2023: a MIME archive
// that ends in a NodeConfig, which nodeadm merges over the user's.
package al2023

import "github.com/udgen/udgen/internal/family"

// Codec implements family.Codec.
type Codec struct{}

// NewEncoder implements family.Codec.
func (Codec) NewEncoder() family.Encoder { return new(encoder) }
