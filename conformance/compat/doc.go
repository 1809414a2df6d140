// Package compat checks this checkout against each release: what users wrote
// against it, and what they stored with it, must keep working. Run it with make compat.
package compat
