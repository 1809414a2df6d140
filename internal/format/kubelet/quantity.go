package kubelet

import (
	"math"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

// QuantitySign reads a Kubernetes quantity and returns -1, 0 or 1.
func QuantitySign(s string) (sign int, ok bool) {
	if s == "" {
		return 0, false
	}
	rest, sign := s, 1
	switch s[0] {
	case '-':
		rest, sign = s[1:], -1
	case '+':
		rest = s[1:]
	}
	suffix := trimDigits(strings.TrimPrefix(trimDigits(rest), "."))
	number := rest[:len(rest)-len(suffix)]
	if !strings.ContainsFunc(number, func(c rune) bool { return c > '0' }) {
		sign = 0
	}
	// Kubernetes reads a missing number as zero, except where the suffix sends
	// it down its arbitrary-precision path.
	hasDigits := number != "" && number != "."
	switch suffix {
	case "", "n", "u", "m", "k", "M", "G", "T", "P", "E", "Ki", "Mi", "Gi", "Ti":
		return sign, true
	case "Pi", "Ei":
		return sign, hasDigits
	}
	if suffix[0] != 'e' && suffix[0] != 'E' {
		return sign, false
	}
	exponent, err := strconv.ParseInt(suffix[1:], 10, 64)
	return sign, err == nil && (hasDigits || int32(exponent) >= -9)
}

func trimDigits(s string) string {
	for s != "" && s[0] >= '0' && s[0] <= '9' {
		s = s[1:]
	}
	return s
}

// Percent reads a percentage such as 7.5%.
func Percent(s string) (float64, bool) {
	number, isPercent := strings.CutSuffix(s, "%")
	if !isPercent {
		return 0, false
	}
	value, err := strconv.ParseFloat(number, 32)
	return value, err == nil
}

// quantityValue reads a Kubernetes quantity, to the precision of a float.
func quantityValue(s string) (value float64, ok bool) {
	if _, ok := QuantitySign(s); !ok {
		return 0, false
	}
	number, isBinary := strings.CutSuffix(s, "i")
	factor, last := 1.0, number[len(number)-1]
	if power := strings.IndexByte("num kMGTPE", lo.Ternary(last == 'K', 'k', last)); power >= 0 {
		number, factor = number[:len(number)-1], math.Pow(lo.Ternary(isBinary, 1024.0, 1000), float64(power-3))
	}
	value, _ = strconv.ParseFloat(number, 64) // a missing number is zero
	return value * factor, true
}
