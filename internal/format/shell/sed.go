package shell

import "strings"

// SedAdditions lists the texts that a script for sed puts into a file: the replacement of each s, and the text of a, i and c.
func SedAdditions(script string) []string {
	var additions []string
	for script != "" {
		command := script[0]
		script = script[1:]

		var added string
		switch {
		case command == '/': // an address
			_, script = cutAtDelimiter(script, '/')
		case command == 's' && script != "":
			delimiter := script[0]
			_, script = cutAtDelimiter(script[1:], delimiter)
			added, script = cutAtDelimiter(script, delimiter)
			script = strings.TrimLeft(script, "gpiImM0123456789") // its flags
		case command == 'a' || command == 'i' || command == 'c':
			added, script = cutAtDelimiter(script, '\n')
		}

		if added != "" {
			additions = append(additions, added)
		}
	}
	return additions
}

// cutAtDelimiter passes over a delimiter with a backslash before it.
func cutAtDelimiter(s string, delimiter byte) (before, after string) {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case delimiter:
			return s[:i], s[i+1:]
		}
	}
	return s, ""
}
