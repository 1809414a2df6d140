package lang

import (
	"errors"
	"maps"
	"math/big"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/udgen/udgen/internal/finding"
)

var errRefused = errors.New("invalid arguments")

// allFunctions has cty's where Terraform uses those. A function that is not here gives an unknown value.
func (e *Evaluator) allFunctions() map[string]function.Function {
	all := map[string]function.Function{
		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc, "max": stdlib.MaxFunc,
		"min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "signum": stdlib.SignumFunc,

		"chomp": stdlib.ChompFunc, "formatlist": stdlib.FormatListFunc, "indent": stdlib.IndentFunc, "lower": stdlib.LowerFunc,
		"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "strrev": stdlib.ReverseFunc,
		"substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc,
		"trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc,
		"csvdecode": stdlib.CSVDecodeFunc,

		"chunklist": stdlib.ChunklistFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
		"concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc,
		"flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "reverse": stdlib.ReverseListFunc,
		"setintersection": stdlib.SetIntersectionFunc, "setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc,
		"setunion": stdlib.SetUnionFunc, "slice": stdlib.SliceFunc, "sort": stdlib.SortFunc, "values": stdlib.ValuesFunc,
		"zipmap": stdlib.ZipmapFunc, "merge": stdlib.MergeFunc,

		"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
		"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),

		"startswith":  ofStrings(2, func(s []string) (cty.Value, error) { return cty.BoolVal(strings.HasPrefix(s[0], s[1])), nil }),
		"endswith":    ofStrings(2, func(s []string) (cty.Value, error) { return cty.BoolVal(strings.HasSuffix(s[0], s[1])), nil }),
		"strcontains": ofStrings(2, func(s []string) (cty.Value, error) { return cty.BoolVal(strings.Contains(s[0], s[1])), nil }),
		"basename":    ofPath(path.Base),
		"dirname":     ofPath(path.Dir),
		"replace":     ofStrings(3, replace),
		"urlencode":   ofStrings(1, func(s []string) (cty.Value, error) { return cty.StringVal(url.QueryEscape(s[0])), nil }),
		"cidrhost":    ofStrings(2, cidrHost),
		"cidrsubnet":  ofStrings(3, cidrSubnet),

		"range":        ofAtLeast(1, e.rangeOf),
		"sensitive":    ofValues(1, e.sensitive),
		"nonsensitive": ofValues(1, func(args []cty.Value) (cty.Value, error) { return args[0], nil }),
	}

	maps.Copy(all, e.collectionFunctions())
	maps.Copy(all, e.textFunctions())
	maps.Copy(all, e.fileFunctions())
	maps.Copy(all, e.hashFunctions())
	return all
}

// FunctionNames lists the functions that udgen has, but for try and can.
func (e *Evaluator) FunctionNames() []string { return slices.Sorted(maps.Keys(e.functions)) }

// implementation gets its arguments as they are, unknown or null.
type implementation func(args []cty.Value) (cty.Value, error)

// ofValues makes a function of that many arguments.
func ofValues(count int, run implementation) function.Function {
	return ofAtLeast(count, func(args []cty.Value) (cty.Value, error) {
		if len(args) > count {
			return cty.NilVal, errRefused
		}
		return run(args)
	})
}

// ofAtLeast makes a function of that many arguments, or more.
func ofAtLeast(least int, run implementation) function.Function {
	anything := function.Parameter{
		Type:             cty.DynamicPseudoType,
		AllowNull:        true,
		AllowUnknown:     true,
		AllowDynamicType: true,
		AllowMarked:      true,
	}

	return function.New(&function.Spec{
		Params:   slices.Repeat([]function.Parameter{anything}, least),
		VarParam: &anything,
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return run(args) },
	})
}

// ofStrings makes a function of that many known strings.
func ofStrings(count int, run func(args []string) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: slices.Repeat([]function.Parameter{{Type: cty.String}}, count),
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			strs := make([]string, len(args))
			for i, arg := range args {
				strs[i] = arg.AsString()
			}
			return run(strs)
		},
	})
}

// ofPath gives an unknown value for the working directory, which is "." here and has a name where Terraform runs.
func ofPath(part func(string) string) function.Function {
	return ofStrings(1, func(args []string) (cty.Value, error) {
		base := path.Base(args[0])
		if args[0] != "" && (base == "." || base == "..") {
			return cty.DynamicVal, nil
		}
		return cty.StringVal(part(args[0])), nil
	})
}

func isRegexp(pattern string) bool {
	return len(pattern) > 1 && strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/")
}

func replace(args []string) (cty.Value, error) {
	subject, pattern, replacement := args[0], args[1], args[2]
	if !isRegexp(pattern) {
		return cty.StringVal(strings.ReplaceAll(subject, pattern, replacement)), nil
	}
	return stdlib.RegexReplace(cty.StringVal(subject), cty.StringVal(pattern[1:len(pattern)-1]), cty.StringVal(replacement))
}

func cidrHost(args []string) (cty.Value, error) {
	network, err := netip.ParsePrefix(args[0])
	host, isWhole := wholeNumber(args[1])
	if err != nil || !isWhole {
		return cty.NilVal, errRefused
	}

	if host.Sign() < 0 { // it counts from the end
		host.Add(host, sizeOf(network))
	}

	address, isInside := addressIn(network, host)
	if !isInside {
		return cty.NilVal, errRefused
	}
	return cty.StringVal(address.String()), nil
}

func cidrSubnet(args []string) (cty.Value, error) {
	network, err := netip.ParsePrefix(args[0])
	newBits, errOfBits := strconv.ParseUint(args[1], 10, 8)
	position, isWhole := wholeNumber(args[2])
	if err != nil || errOfBits != nil || !isWhole {
		return cty.NilVal, errRefused
	}

	first, err := network.Masked().Addr().Prefix(network.Bits() + int(newBits))
	if err != nil {
		return cty.NilVal, err
	}

	address, isInside := addressIn(network, position.Mul(position, sizeOf(first)))
	if !isInside {
		return cty.NilVal, errRefused
	}
	return cty.StringVal(netip.PrefixFrom(address, first.Bits()).String()), nil
}

// wholeNumber takes none that is too long to count the addresses of a network.
func wholeNumber(s string) (n *big.Int, ok bool) {
	const mostDigits = 50
	if len(s) > mostDigits {
		return nil, false
	}

	number, err := cty.ParseNumberVal(s)
	if err != nil || isHugeNumber(number) || !number.AsBigFloat().IsInt() {
		return nil, false
	}

	n, _ = number.AsBigFloat().Int(nil)
	return n, true
}

// sizeOf counts the addresses of a network.
func sizeOf(network netip.Prefix) *big.Int {
	return new(big.Int).Lsh(big.NewInt(1), uint(network.Addr().BitLen()-network.Bits()))
}

func addressIn(network netip.Prefix, offset *big.Int) (address netip.Addr, isInside bool) {
	if offset.Sign() < 0 || offset.Cmp(sizeOf(network)) >= 0 {
		return netip.Addr{}, false
	}

	first := network.Masked().Addr().AsSlice()
	number := new(big.Int).SetBytes(first)
	return netip.AddrFromSlice(number.Add(number, offset).FillBytes(first))
}

// rangeOf says so if a range is too long, as Terraform would stop there too.
func (e *Evaluator) rangeOf(args []cty.Value) (cty.Value, error) {
	const longest = 1024

	var numbers []cty.Value
	for _, arg := range args {
		if !arg.IsKnown() {
			return cty.DynamicVal, nil
		}

		number, err := convert.Convert(arg, cty.Number)
		if err != nil {
			return cty.NilVal, err
		}
		numbers = append(numbers, number)
	}

	result, err := stdlib.Range(numbers...)
	if span := intOf(args, 0) - intOf(args, 1); err != nil && max(span, -span) > longest {
		e.Refuse(e.PlaceOf(e.caller), finding.Limit, "this range is over Terraform's limit of 1,024 values")
	}
	return result, err
}

func (e *Evaluator) sensitive(args []cty.Value) (cty.Value, error) {
	if !e.SpendOn(args[0], e.caller) {
		return cty.DynamicVal, nil
	}
	return Hide(args[0], "..."), nil
}
