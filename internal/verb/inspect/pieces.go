package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/codec/archive"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/format/cloudinit"
	"github.com/udgen/udgen/internal/format/powershell"
	"github.com/udgen/udgen/internal/format/shell"
	"github.com/udgen/udgen/userdata"
)

// Piece is a script, or the part of one on either side of the bootstrap call.
// Its Stage is never Bootstrap.
type Piece struct {
	userdata.Script
	// Split says that it was cut out of the script that calls the bootstrap.
	Split bool
	// Gated says that its failure used to keep the bootstrap from running.
	Gated bool
	// Lost names what no longer happens once it is apart from the call.
	Lost []string
	// Obstacle says why it cannot stand alone, if it cannot.
	Obstacle string
}

// Pieces returns the user's own code in running order, without the call of the
// bootstrap: the part that convert keeps and diff compares.
func Pieces(node userdata.Node) []Piece {
	var pieces []Piece
	for _, script := range node.Scripts {
		switch {
		case script.Stage != userdata.Bootstrap:
			pieces = append(pieces, Piece{Script: script})
		case script.Type == powershell.TagPowerShell:
			pieces = append(pieces, splitPowerShell(script)...)
		default:
			pieces = append(pieces, splitShell(script)...)
		}
	}
	return slices.DeleteFunc(pieces, func(p Piece) bool { return strings.TrimSpace(p.Content) == "" })
}

func whole(script userdata.Script, obstacle string) []Piece {
	script.Stage = userdata.BeforeBootstrap
	return []Piece{{Script: script, Obstacle: obstacle}}
}

func halves(script userdata.Script, before, after string, callLine int) []Piece {
	first := script
	first.Stage = userdata.BeforeBootstrap
	first.Content = before

	second := script
	second.Stage = userdata.AfterBootstrap
	second.Content = after
	second.Line = script.Line + callLine - 1

	return []Piece{{Script: first, Split: true}, {Script: second, Split: true}}
}

const insideCommand = "it calls the bootstrap inside a compound command, or more than once"

func splitShell(script userdata.Script) []Piece {
	if script.Type == cloudinit.Boothook {
		return whole(script, "it calls the bootstrap from a boothook, at every boot")
	}

	var reported finding.Report
	parsed := shell.Parse(&reported, finding.Start(&finding.Source{}), script.Content)
	calls := slices.DeleteFunc(parsed.Calls("bootstrap.sh"), func(call shell.Call) bool { return !archive.IsBootstrap(call) })
	switch {
	case !reported.IsEmpty():
		return whole(script, "udgen cannot read all of it")
	case len(calls) != 1 || !calls[0].Alone:
		return whole(script, insideCommand)
	}

	split := parsed.Split(calls[0])
	script.Type = cloudinit.Script // runcmd too becomes plain scripts
	pieces := halves(script, split.Before, split.After, calls[0].At.Line)
	pieces[0].Gated = split.Gated
	pieces[0].Lost = split.Lost

	if len(split.Needs) > 0 {
		pieces[1].Obstacle = fmt.Sprintf("it needs %s from before the call, and would run as a process of its own",
			strings.Join(split.Needs, ", "))
	}
	return pieces
}

func splitPowerShell(script userdata.Script) []Piece {
	parsed := powershell.Parse(new(finding.Report), finding.Start(&finding.Source{}), script.Content)
	if len(parsed.Calls) != 1 || !parsed.Calls[0].Alone {
		return whole(script, insideCommand)
	}

	before, after := parsed.Split(parsed.Calls[0])
	return halves(script, before, after, parsed.Calls[0].At.Line)
}
