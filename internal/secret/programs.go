package secret

import (
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/format/literal"
)

// usage says where a program takes a secret, if no name shows it. --password and its like need no row.
type usage struct {
	// names and options have spaces between their words.
	names string
	// needs, if it is set, must be one of the arguments.
	needs   string
	options string
	// isAttached says that the option's value is never a word of its own.
	isAttached bool
	// operand is the secret's position among the arguments that are no options, from 1. The last is -1.
	operand int
	// readsInput says that the secret comes on standard input.
	readsInput bool
	// afterSeparator, if it is set, has the characters that end the user's name in user:password.
	afterSeparator string
}

// usages are from each program's --help or manual page.
var usages = []usage{
	{names: "curl", options: "-u --user -U --proxy-user -E --cert --proxy-cert", afterSeparator: ":"},
	{names: "ctr", options: "-u --user", afterSeparator: ":"},
	{names: "smbclient smbget net", options: "-U --user", afterSeparator: "%"},
	{names: "secret", options: "--from-literal", afterSeparator: "="}, // kubectl create secret
	{names: "chpasswd base64", readsInput: true, afterSeparator: ":"},

	{names: "login", options: "-p"}, // of docker, podman, helm registry, az and others
	{names: "mysql mysqldump mysqladmin mariadb mariadb-dump mariadb-admin 7z 7za 7zr", options: "-p", isAttached: true},
	{names: "mysqladmin mariadb-admin", options: "password"},
	{names: "sshpass useradd usermod mongo mongosh mongodump mongorestore psexec", options: "-p"},
	{names: "unzip zip ipmitool mosquitto_pub mosquitto_sub sqlcmd", options: "-P"},
	{names: "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd ipa-client-install", options: "-w"},
	{names: "redis-cli", options: "-a"},
	{names: "openssl", options: "-k -K"},
	{names: "ssh-keygen", options: "-N -P"},
	{names: "amazon-ssm-agent", options: "-code"},
	{names: "put-parameter", needs: "SecureString", options: "--value"},
	{names: "schtasks", options: "/rp /p"},
	{names: "sc", options: "password="},

	{names: "passwd smbpasswd kinit realm", readsInput: true},
	{names: "convertto-securestring", options: "-String", operand: 1, readsInput: true},
	{names: "setpassword", operand: 1},
	{names: "networkcredential system.net.networkcredential", operand: 2},
	{names: "net", needs: "user", operand: 3},
	{names: "net", needs: "use", operand: -1},
	{names: "htpasswd", needs: "-b", operand: -1},
	{names: "add_user change_password", operand: 2}, // of rabbitmqctl
	{names: "vault", needs: "login", operand: 2},
	{names: "pro", needs: "attach", operand: 2},
}

var programs = sync.OnceValue(func() map[string][]usage {
	byName := map[string][]usage{}
	for _, u := range usages {
		for name := range strings.FieldsSeq(u.names) {
			byName[name] = append(byName[name], u)
		}
	}
	return byName
})

// knownPrograms looks at every word, as sudo, timeout, docker exec and the like stand before the program.
func (f *finder) knownPrograms(words []literal.Text, input literal.Text) {
	const mostInOneCommand = 4
	found := 0
	for i, word := range words {
		name := programName(word.Value)
		isOptionsValue := i > 0 && words[i-1].Value == "--name"
		if len(programs()[name]) == 0 || isOptionsValue {
			continue
		}

		for _, u := range programs()[name] {
			for _, value := range u.valuesIn(words[i+1:], input) {
				f.passwordOf(name, u, value)
			}
		}

		found++
		if found == mostInOneCommand {
			return
		}
	}
}

func (f *finder) passwordOf(program string, u usage, value literal.Text) {
	for line := range value.Split("\n") {
		if u.afterSeparator != "" {
			user, password, _ := line.Cut(u.afterSeparator)
			isOtherText := strings.ContainsAny(strings.TrimSpace(user.Value), ` {"`) || strings.HasPrefix(password.Value, " ")
			if isOtherText {
				continue
			}
			line = password
		}
		if !isPorts(line.Value) {
			f.report(line, "a password for "+program)
		}
	}
}

// isPorts knows the 8080:80 of docker run -p, whose image may have a program's name.
func isPorts(value string) bool {
	return strings.Contains(value, ":") && strings.Trim(value, "0123456789:.") == ""
}

// userPasswordLines reads lines of user:password.
func (f *finder) userPasswordLines(lines literal.Text) {
	f.passwordOf("a user", usage{afterSeparator: ":"}, lines)
}

func (u usage) valuesIn(arguments []literal.Text, input literal.Text) (values []literal.Text) {
	if u.needs != "" && !slices.ContainsFunc(arguments, func(argument literal.Text) bool { return isOrHas(argument.Value, u.needs) }) {
		return nil
	}

	for option := range strings.FieldsSeq(u.options) {
		values = append(values, u.valuesOf(option, arguments)...)
	}
	if u.readsInput {
		values = append(values, input)
	}

	// vault login takes settings in the place of a token.
	operands := lo.Reject(operandsOf(arguments), func(operand literal.Text, _ int) bool {
		return u.needs == "login" && !isOneValue(operand.Value)
	})
	if u.operand > 0 {
		values = append(values, lo.NthOrEmpty(operands, u.operand-1))
	} else if u.operand < 0 && len(operands) > 1 {
		values = append(values, lo.LastOrEmpty(operands))
	}
	return values
}

func (u usage) valuesOf(option string, arguments []literal.Text) (values []literal.Text) {
	isShort := len(option) == len("-p") && option[0] == '-'
	for i, argument := range arguments {
		name, attached := cutOption(argument)
		isThis := argument.Value == option || (!isShort && strings.EqualFold(argument.Value, option))
		// A user's name and password show themselves, so the option may also end a bundle such as -fsSu.
		endsBundle := isShort && u.afterSeparator != "" && isOrHas(argument.Value, option) && strings.HasSuffix(argument.Value, option[1:])

		switch {
		case isThis && u.isAttached:
		case isThis || endsBundle:
			if next := lo.NthOrEmpty(arguments, i+1); !strings.HasPrefix(next.Value, "-") {
				values = append(values, next)
			}
		case !isShort && strings.EqualFold(name, option):
			values = append(values, attached)
		case isShort && strings.HasPrefix(argument.Value, option) && (u.isAttached || !isOrdinaryText(argument.Value[1:])):
			values = append(values, argument.From(len(option)).Trim("="))
		}

		// What follows sshpass's own password is another command.
		if len(values) > 0 && u.afterSeparator == "" {
			break
		}
	}
	return values
}

// isOrHas reports whether an argument is a word, or for a short option a bundle that has it.
func isOrHas(argument, word string) bool {
	if letter, isShort := strings.CutPrefix(word, "-"); isShort {
		bundle, hasDash := strings.CutPrefix(argument, "-")
		return hasDash && strings.Contains(bundle, letter) && !strings.ContainsFunc(bundle, func(c rune) bool { return c < 'A' || c > 'z' })
	}
	return strings.EqualFold(argument, word)
}
