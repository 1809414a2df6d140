package secret

import (
	"path"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/literal"
	"github.com/udgen/udgen/internal/format/unknown"
	"github.com/udgen/udgen/internal/text"
)

// assignment reads a value that has a name, and all that it holds.
func (f *finder) assignment(name string, value literal.Text) {
	f.named(name, value)
	f.value(value)
}

// named reports a value if its name makes a secret of it.
func (f *finder) named(name string, value literal.Text) {
	if isProxyName(name) {
		f.address(value.TrimSpace())
	}

	if value.Value == literal.Hole && isSecretID(name) {
		f.variables.markAsName(f.sourceOf(value.Span()))
	}

	level := likelihoodOf(name)
	if level == never {
		return
	}
	value = secretPartOf(name, level, value.TrimSpace())
	switch {
	case !level.admits(value.Value):
	case level < likely:
		f.doubtfully(func() { f.report(value, "the value of "+name) })
	default:
		f.report(value, "the value of "+name)
	}
}

// isSecretID knows the option with which the AWS CLI, or PowerShell, fetches a secret by its name.
func isSecretID(option string) bool {
	return option == "--secret-id" || strings.EqualFold(option, "-SecretId")
}

var authorizationSchemes = set("basic bearer token")

func isAuthorization(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), "authorization")
}

// secretPartOf leaves out what a value has before its secret: a header's scheme, openssl's pass:, or a user's name.
func secretPartOf(name string, level likelihood, value literal.Text) literal.Text {
	scheme, credentials, hasScheme := value.Cut(" ")
	isAnyScheme := isAuthorization(name) && text.IsMadeOf(scheme.Value, "-")
	if hasScheme && (isAnyScheme || lo.HasKey(authorizationSchemes, strings.ToLower(scheme.Value))) {
		return credentials
	}

	user, password, hasUser := value.Cut(":")
	if hasUser && !isReference(value.Value) && (user.Value == "pass" || level == likely) {
		return password
	}
	return value
}

var (
	switches = set(`true false yes no on off enabled disabled null nil none required optional always never auto default
		stdin prompt random bearer basic md5 sha1 sha256 sha512`)
	taintEffects = set("NoSchedule PreferNoSchedule NoExecute")
	// referencePrefixes start a value that says where the secret is.
	referencePrefixes = []string{
		"arn:", "file:", "fileb:", "env:", "fd:", "http://", "https://", "s3://", "ssm:", "secretsmanager:",
		"./", "../", "~/", `.\`, `\\`, "@/", "`",
	}
	// templateMarks show that something else fills the value in.
	templateMarks = []string{"${", "$(", "{{", "%{", "{0}", placeholderStart, unknown.Marker}
	fileEndings   = set(".cfg .conf .crt .env .gpg .ini .jks .json .key .keytab .p12 .pem .pfx .pub .sh .toml .txt .xml .yaml .yml")
)

// isReference reports whether a value is no secret whatever its name: a switch, a path, or a placeholder.
func isReference(value string) bool {
	const longestCount = 3
	isCount := len(value) <= longestCount && strings.Trim(value, "0123456789") == ""
	isOnlyPunctuation := !strings.ContainsFunc(value, func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) })
	isSwitch := lo.HasKey(switches, strings.ToLower(value))
	endsTaint := lo.HasKey(taintEffects, value[strings.LastIndexByte(value, ':')+1:])

	return isCount || isOnlyPunctuation || isSwitch || endsTaint || isPath(value) || isPlaceholder(value) ||
		lo.SomeBy(referencePrefixes, func(prefix string) bool { return strings.HasPrefix(value, prefix) }) ||
		lo.SomeBy(templateMarks, func(mark string) bool { return strings.Contains(value, mark) })
}

// isPath must tell a path from base64, which has slashes too, and upper case and digits all over.
func isPath(value string) bool {
	drive, rest, hasColon := strings.Cut(value, ":")
	isDriveLetter := hasColon && len(drive) == 1 && text.IsLetter(drive[0]) && (rest == "" || rest[0] == '/')
	if isDriveLetter || (text.IsMadeOf(drive, "") && strings.HasPrefix(rest, `\`)) {
		return true
	}
	if !text.IsMadeOf(value, `/\._-`+literal.Hole) {
		return false
	}

	first, rest, hasFolder := strings.Cut(strings.TrimPrefix(value, "/"), "/")
	hasPlainFolder := isOrdinaryText(first) && (value[0] == '/' || (hasFolder && !looksRandom(rest)))
	return hasPlainFolder || lo.HasKey(fileEndings, path.Ext(value))
}

// isPlaceholder knows $NAME, $env:Name, %NAME%, <name>, __NAME__ and %s.
func isPlaceholder(value string) bool {
	if name, isVariable := strings.CutPrefix(value, "$"); isVariable {
		return (text.IsMadeOf(name, "_") && name == strings.ToUpper(name)) || text.HasPrefixFold(name, "env:")
	}
	for _, marks := range [][2]string{{"%", "%"}, {"<", ">"}, {"__", "__"}} {
		if strings.HasPrefix(value, marks[0]) && strings.HasSuffix(value, marks[1]) {
			return true
		}
	}
	return strings.TrimSuffix(value, `\n`) == "%s"
}

// isOrdinaryText reports whether a value is words, each in one case or capitalised.
func isOrdinaryText(value string) bool {
	for word := range strings.FieldsFuncSeq(value, func(c rune) bool { return strings.ContainsRune(" -_,.", c) }) {
		isInOneCase := word[1:] == strings.ToLower(word[1:]) || word == strings.ToUpper(word)
		if !isInOneCase || strings.ContainsFunc(word, func(c rune) bool { return !text.IsLetter(c) }) {
			return false
		}
	}
	return true
}

// looksRandom tells a generated value from a name such as karpenter-nodes-2023.
func looksRandom(value string) bool {
	const shortestRandom, fewestChanges = 8, 4
	if len(value) < shortestRandom || strings.ContainsAny(value, " \t\n") {
		return false
	}

	var hasUpper, hasLower, hasDigit bool
	changes := 0 // between a letter and a digit
	for i := range len(value) {
		c := value[i]
		hasUpper = hasUpper || isUpper(c)
		hasLower = hasLower || isLower(c)
		hasDigit = hasDigit || isDigit(c)

		if i > 0 && isLetterAndDigit(value[i-1], c) {
			changes++
		}
	}
	return (hasUpper && hasLower && hasDigit) || changes >= fewestChanges
}

func isLetterAndDigit(a, b byte) bool {
	return (text.IsLetter(a) && isDigit(b)) || (isDigit(a) && text.IsLetter(b))
}

// isWordWithDigits knows winter2024, but not 3600 or scram-sha-256.
func isWordWithDigits(value string) bool {
	const shortestWord = 8
	mixesBoth := strings.ContainsFunc(value, unicode.IsLetter) && strings.ContainsFunc(value, unicode.IsDigit)
	return len(value) >= shortestWord && mixesBoth && !strings.ContainsAny(value, " -_./")
}

// mayBePartOfSecret judges the literal text beside a variable. In ${CLUSTER}-db and $DIR/token it only completes a name.
func mayBePartOfSecret(piece string) bool {
	const shortestPiece = 4
	if len(piece) < shortestPiece {
		return false
	}

	completesPath := strings.ContainsAny(piece[:1], `/\`)
	return !completesPath && !isOrdinaryText(strings.Trim(piece, "/:")) && !isReference(piece)
}
