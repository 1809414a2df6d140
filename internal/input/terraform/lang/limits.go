package lang

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/udgen/udgen/internal/finding"
)

// The limits for one configuration.
const (
	// MostSteps bounds its time and memory, and leaves room for 10,000 groups.
	MostSteps = 8_000_000
	// MostDepth bounds a chain of references, and the nesting of brackets and of values.
	MostDepth = 500
	// mostNodes bounds the stack: the expressions that wait for one another's values, however they are nested.
	mostNodes = 20 * MostDepth
	// mostWidth is for the elements of one list or map.
	mostWidth = 100_000
	// mostText is for one string.
	mostText = 8 << 20
	// mostBits bounds a number's exponent, as printing one takes quadratic time.
	mostBits = 1024
)

// What each kind of work costs. A step is about a quarter of a microsecond, or 32 bytes of memory.
// BenchmarkTerraformRefusal shows whether the weights still hold.
const (
	bytesPerStep   = 32
	stepsPerValue  = 4 // that cty walks
	stepsPerTurn   = 30
	stepsPerCall   = 10
	stepsPerObject = 16
	stepsPerKey    = 4
	stepsPerPiece  = 4 // of a traced text
	stepsPerString = 6
	stepsPerExport = 8
	stepsPerToken  = 12
	stepsPerFile   = 200
	stepsPerMember = 30  // of a set, which cty sorts for each walk
	stepsPerDigits = 300 // of a number that is printed, and is no small whole one
	// pairsPerStep is for the search for a common type, in which cty compares each element with each other.
	pairsPerStep = 16
)

// Refusal is why a configuration was not evaluated to its end.
type Refusal struct {
	At      finding.Place
	Code    finding.Code
	Message string
}

type budget struct {
	// Refusal is set once a limit is passed. From then on every value is unknown.
	Refusal *Refusal
	left    int
	// depth counts the values that are being worked out, and nodes the expressions.
	depth, nodes int
}

// Refuse ends the evaluation, unless it has ended already.
func (b *budget) Refuse(at finding.Place, code finding.Code, message string) {
	if b.Refusal == nil {
		b.Refusal = &Refusal{At: at, Code: code, Message: message}
	}
}

// Spend counts steps that the source at a range takes, and reports whether the evaluation may go on.
func (e *Evaluator) Spend(steps int, at hcl.Range) bool {
	e.left -= min(max(steps, 0), MostSteps+1)
	if e.left < 0 && e.Refusal == nil {
		e.Refuse(e.PlaceOf(at), finding.Limit, "this takes the configuration over the limit of 8 million steps")
	}
	return e.Refusal == nil
}

// SpendOn counts a value that is about to be walked.
func (e *Evaluator) SpendOn(v cty.Value, at hcl.Range) bool { return e.spendOn(v, at, false) }

// SpendOnExport counts a value that is about to be exported and checked.
func (e *Evaluator) SpendOnExport(v cty.Value, at hcl.Range) bool {
	s := e.measure(v, at)
	return e.Spend(stepsPerExport*s.values+s.bytes/bytesPerStep+s.extraSteps, at)
}

// SpendOnFiles counts the files that the running function has looked for.
func (e *Evaluator) SpendOnFiles(files int) {
	if e.caller.Filename == "" { // a data source, whose instance reports the limit
		e.left -= stepsPerFile * files
		return
	}
	e.Spend(stepsPerFile*files, e.caller)
}

// spendOn must come before any walk. Values share their parts, so one that was cheap to build may be huge to walk.
func (e *Evaluator) spendOn(v cty.Value, at hcl.Range, countsText bool) bool {
	s := e.measure(v, at)
	if countsText {
		return e.Spend(s.stepsToWalk()+stepsOfText(s.bytes), at)
	}
	return e.Spend(s.stepsToWalk(), at)
}

// ordinaryText is as much as user data may have.
const ordinaryText = 16 << 10

// stepsOfText counts a long text double, for the memory that its copies hold until they are collected.
func stepsOfText(bytes int) int { return (bytes + max(bytes-ordinaryText, 0)) / bytesPerStep }

// measure stops where the steps that are left would not pay for a walk.
func (e *Evaluator) measure(v cty.Value, at hcl.Range) size {
	s := sizeUpTo(v, e.left)
	if s.isTooDeep {
		e.Refuse(e.PlaceOf(at), finding.Limit, "this value is nested deeper than the limit of 500")
	}
	if s.longest > mostWidth {
		e.Refuse(e.PlaceOf(at), finding.Limit, "this has a list or map that is over the limit of 100,000 elements")
	}
	return s
}
