package scriptholes_test

import (
	"strings"
	"testing"

	"github.com/udgen/udgen/internal/format/scriptholes"
	"github.com/udgen/udgen/internal/text"
)

func TestHoleIsAWordOnlyWhereAVariableFails(t *testing.T) {
	hole := text.Hole("${NAME}")
	source := "print " + hole + "\nprint " + hole + "; define " + hole + "\n"
	refusesVariableAfterDefine := func(script string) int { return strings.Index(script, "define $") }

	script := scriptholes.Spell(source, refusesVariableAfterDefine)
	if strings.Count(script.Text, "print ${") != 2 || !strings.Contains(script.Text, "define "+hole) {
		t.Errorf("it is spelled:\n%s", script.Text)
	}
	if len(script.Text) != len(source) || script.Restore(script.Text) != source {
		t.Errorf("it does not match its source:\n%s", script.Text)
	}
}

func TestScriptWithoutHolesIsNotParsed(t *testing.T) {
	script := scriptholes.Spell("echo ${NAME}", nil)
	if _, isHole := script.Word("NAME"); isHole || script.Restore(script.Text) != "echo ${NAME}" {
		t.Errorf("it is spelled %s", script.Text)
	}
}
