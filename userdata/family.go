package userdata

import (
	"fmt"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/codec/al2"
	"github.com/udgen/udgen/internal/codec/al2023"
	"github.com/udgen/udgen/internal/codec/bottlerocket"
	"github.com/udgen/udgen/internal/codec/windows"
	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
)

// Family is a kind of machine image, and so a format of user data.
type Family string

// The families. Custom passes the user's bytes on unchanged.
const (
	AL2          Family = family.AL2
	AL2023       Family = family.AL2023
	Bottlerocket Family = family.Bottlerocket
	Windows2019  Family = family.Windows2019
	Windows2022  Family = family.Windows2022
	Windows2025  Family = family.Windows2025
	Custom       Family = family.Custom
)

// ParseFamily reads a family's name in any case. Windows means Windows2022.
func ParseFamily(name string) (Family, error) {
	if found := family.Of(name); found.Name != "" {
		return Family(found.Name), nil
	}
	return "", fmt.Errorf("unknown family %q: use %s", finding.Short(name), finding.Alternatives(family.Names()))
}

// IsWindows reports whether f is one of the Windows families.
func (f Family) IsWindows() bool { return family.Of(f).OS == "windows" }

type namedCodec struct {
	name string
	family.Codec
}

// codecs has a row for each Codec that the table of families names. Inspect asks
// them in this order, from the most particular format to the one that takes anything.
var codecs = []namedCodec{
	{name: "bottlerocket", Codec: bottlerocket.Codec{}},
	{name: "windows", Codec: windows.Codec{}},
	{name: "al2023", Codec: al2023.Codec{}},
	{name: "al2", Codec: al2.Codec{}},
}

func codecOf(f *family.Family) family.Codec {
	found, _ := lo.Find(codecs, func(codec namedCodec) bool { return codec.name == f.Codec })
	return found.Codec
}
