package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/userdata"
)

// isFamilyName reports whether an expression is a family's constant, or its name as a string.
func isFamilyName(expression ast.Expr) bool {
	switch e := expression.(type) {
	case *ast.Ident:
		return slices.Contains(family.Names(), e.Name)
	case *ast.SelectorExpr:
		return isFamilyName(e.Sel)
	case *ast.BasicLit:
		return slices.Contains(family.Names(), strings.Trim(e.Value, `"`))
	}
	return false
}

func branchesOnAName(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		return isFamilyName(n.X) || isFamilyName(n.Y)
	case *ast.CaseClause:
		return slices.ContainsFunc(n.List, isFamilyName)
	}
	return false
}

func TestOnlyTheFamiliesBranchOnTheirNames(t *testing.T) {
	files, positions := 0, token.NewFileSet()
	err := fs.WalkDir(os.DirFS(sample.Root()), ".", func(name string, _ fs.DirEntry, err error) error {
		if name == "internal/family" || name == "internal/codec" || name == "internal/testing" || name == "conformance" {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(positions, filepath.Join(sample.Root(), name), nil, 0)
		files++
		for node := range ast.Preorder(file) {
			if branchesOnAName(node) {
				t.Errorf("%s: ask the table of families for an ability", positions.Position(node.Pos()))
			}
		}
		return err
	})
	if err != nil || files < 100 {
		t.Errorf("%d files were read: %v", files, err)
	}
}

func TestEveryFamilyRendersAndReadsBack(t *testing.T) {
	for _, name := range family.GeneratedNames() {
		node := expect.Inspected(t, expect.Rendered(t, userdata.Config{Family: userdata.Family(name), Cluster: sample.Cluster()}).Data)
		expect.Equal(t, name, family.Of(name).Codec, family.Of(node.Family).Codec)
	}
}
