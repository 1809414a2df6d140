package kubelet

import (
	"slices"
	"strings"

	"github.com/udgen/udgen/internal/format/tree"
)

func (c checker) checkLoggingValue(setting *Setting) {
	switch {
	case setting.Field == "logging.format" && setting.Value.Text == "json":
		c.requireGate(setting, func(int) string { return "LoggingBetaOptions" })
	case setting.Field == "logging.vmodule":
		c.checkVModule(setting)
	case strings.HasPrefix(setting.Field, "logging.options."):
		c.checkLoggingOption(setting)
	}
}

func (c checker) checkVModule(setting *Setting) {
	for _, item := range setting.Value.Items() {
		if item.IsScalar() {
			continue // it is a hole
		}

		pattern := item.Get("filePattern").String()
		mayHavePattern := pattern != "" || holeMayBeKey(item, "filePattern")
		c.require(setting, mayHavePattern && !strings.ContainsAny(pattern, "=,"), "a list of {filePattern: name, verbosity: 3}")
	}

	hasPatterns := slices.ContainsFunc(setting.Value.Items(), func(item *tree.Node) bool { return item.Is(tree.Map) })
	if hasPatterns && c.text("logging.format", "") == "json" {
		c.fail(setting, "logging.vmodule cannot be combined with the logging.format json").Hint("remove one of the two")
	}
}

// checkLoggingOption checks a splitStream, which is a boolean, or an infoBufferSize.
func (c checker) checkLoggingOption(setting *Setting) {
	isSwitch := setting.Of.Type == Bool
	isOn := setting.Value.Text == "true"
	isOnInConfig := isOn && !c.isFlag(setting)
	if isSwitch && isOnInConfig {
		c.ignored(setting, "kubelet resets %s when it reads its flags", setting.Field).Hint("pass --%s in kubeletFlags", setting.Of.Flag)
		return
	}

	sign, isQuantity := QuantitySign(setting.Value.Text)
	c.require(setting, isSwitch || isQuantity, "a quantity such as 64Ki")

	hasBuffer := isQuantity && sign != 0
	if isOn || hasBuffer {
		c.requireGate(setting, func(int) string { return "LoggingAlphaOptions" })
	}
}
