// Package layout has only tests. They keep the rules of docs/architecture.md: who
// may import whom, where a family's name may decide something, and that no setting is forgotten.
package layout
