package eksmodule

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/udgen/udgen/internal/family"
	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/input/attribute"
	"github.com/udgen/udgen/internal/input/judge"
	"github.com/udgen/udgen/internal/input/terraform/multipart"
	"github.com/udgen/udgen/internal/text"
)

// The inputs that may become user data.
const (
	pre          = "pre_bootstrap_user_data"
	post         = "post_bootstrap_user_data"
	args         = "bootstrap_extra_args"
	preParts     = "cloudinit_pre_nodeadm"
	postParts    = "cloudinit_post_nodeadm"
	templatePath = "user_data_template_path"

	bootstrapSwitch = "enable_bootstrap_user_data"
)

var userDataInputs = []string{pre, post, args, preParts, postParts, templatePath}

// platform is a format of user data, as the module names it.
type platform string

const (
	linux        platform = "linux"
	al2023       platform = "al2023"
	bottlerocket platform = "bottlerocket"
	windows      platform = "windows"
	// custom has no text of its own.
	custom platform = "custom"
)

var namesOfPlatforms = map[platform]string{
	linux: "AL2", al2023: "AL2023", bottlerocket: "Bottlerocket", windows: "Windows", custom: "CUSTOM",
}

// choiceOfPlatform is the input that decides the format. It is nil if none does.
func (b *builder) choiceOfPlatform() *attribute.Value {
	amiType := b.amiType()
	hasFormat := amiType.IsUnknown() || judge.FamilyOfAMIType(amiType.String()) != ""
	if !b.isBefore(21, 0) || (!b.isBefore(20, 9) && hasFormat) {
		return amiType
	}
	return b.input("platform")
}

func platformOf(choice *attribute.Value) platform {
	switch f := family.Of(judge.FamilyOfAMIType(choice.String())); {
	case choice.String() == "CUSTOM":
		return custom
	case f.OS == "windows":
		return windows
	case f.HasNodeadm:
		return al2023
	case f.HasBootstrapScript || choice == nil:
		return linux
	case f.IsGenerated():
		return bottlerocket
	default:
		return platform(choice.Text)
	}
}

// assembly is the making of one group's user data.
type assembly struct {
	*builder
	platform   platform
	bootstraps bool
	// isUsed has the inputs that are in it.
	isUsed map[string]bool
}

// userData is in base64, or nil if there is none. It reports the inputs that it leaves out.
func (b *builder) userData() *attribute.Value {
	choice, bootstrap := b.choiceOfPlatform(), b.input(bootstrapSwitch)
	a := assembly{builder: b, platform: platformOf(choice), isUsed: map[string]bool{}}
	a.bootstraps = bootstrap.String() == "true" || (b.form == selfManaged && b.call.form != userData)

	given := slices.DeleteFunc(slices.Clone(userDataInputs), func(key string) bool { return !b.input(key).HasContent() })
	switch {
	case len(given) == 0 && !a.bootstraps && !bootstrap.IsUnknown():
		return nil
	case bootstrap.IsUnknown() && !a.bootstraps:
		return b.unknownBecauseOf(bootstrap)
	case text.HasHole(choice.String()):
		return b.unknownBecauseOf(choice)
	}

	plain := a.assemble()
	for _, key := range given {
		if value := b.input(key); !a.isUsed[key] && !judge.MayBeUnset(value) {
			why, remedy := a.whyDropped(key)
			b.dropped(value, why).Hint("%s", remedy)
		}
	}

	if plain.String() == "" {
		return nil
	}

	encoded := attribute.New(base64.StdEncoding.EncodeToString([]byte(plain.String())), b.At)
	encoded.Plain = plain
	return encoded
}

// unknownBecauseOf is user data of which nothing is known, as an input that decides it has a hole.
func (b *builder) unknownBecauseOf(input *attribute.Value) *attribute.Value {
	for _, key := range userDataInputs {
		delete(b.isRead, key) // so that diff shows them one by one
	}
	return attribute.New(text.Hole("${"+text.HoleNames(input.Text)[0]+"}"), input.KeyAt)
}

func (a assembly) assemble() *text.Traced {
	hasOwnTemplate := a.input(templatePath).HasContent()

	switch {
	case a.platform == al2023 && (a.bootstraps || a.input(preParts).HasContent()):
		return multipart.Archive(a.At, "", a.parts())
	case a.platform == windows && a.isBefore(20, 0) && !a.bootstraps:
		return text.Assemble()
	case hasOwnTemplate:
		return a.ownTemplate()
	case a.platform == linux && !a.bootstraps && a.form == managed && a.input(pre).HasContent():
		return multipart.Archive(a.At, "//", []*attribute.Value{a.part("text/x-shellscript", a.use(pre))})
	case a.platform == linux && !a.bootstraps && a.isBefore(20, 0):
		return text.Assemble()
	case a.platform == custom:
		a.Findings.Errorf(a.amiType().KeyAt, finding.FieldMissing, "with the ami_type CUSTOM, the module needs a user_data_template_path").
			Hint("give one, or name the ami_type that your image is built from")
	}
	return a.builtIn()
}

// use is an input that goes into the user data. It is empty if it is not set.
func (a assembly) use(key string) *attribute.Value {
	a.isUsed[key] = true
	return cmp.Or(a.input(key), a.constant(""))
}

func (a assembly) part(mediaType string, content *attribute.Value) *attribute.Value {
	return attribute.NewMap(content.KeyAt).Set("content_type", attribute.New(mediaType, content.KeyAt)).Set("content", content)
}

func (a assembly) parts() []*attribute.Value {
	parts := itemsOf(a.use(preParts))
	if a.bootstraps {
		nodeConfig := a.builtIn()
		if a.input(templatePath).HasContent() {
			nodeConfig = a.ownTemplate()
		}

		content := a.constant(nodeConfig.String())
		content.Traced = nodeConfig
		parts = slices.Concat(parts, []*attribute.Value{a.part("application/node.eks.aws", content)}, itemsOf(a.use(postParts)))
	}

	// The module keys them by their index as text, so that 10 comes before 2.
	byIndex := map[string]*attribute.Value{}
	for i, part := range parts {
		byIndex[strconv.Itoa(i)] = part
	}
	for i, index := range slices.Sorted(maps.Keys(byIndex)) {
		parts[i] = byIndex[index]
	}
	return parts
}

// itemsOf takes a list that is unknown for one part.
func itemsOf(list *attribute.Value) []*attribute.Value {
	if list.IsUnknown() {
		return []*attribute.Value{list}
	}
	return list.Items()
}

// variables are what the module gives any template.
func (a assembly) variables() *attribute.Value {
	// The root has the details from its cluster, and a submodule only from its caller.
	detail := func(name string) *attribute.Value {
		if given := a.call.clusterInput(name); given.HasContent() && (a.call.form != root || name == "name") {
			return given
		}
		if a.call.form != root && (name == "endpoint" || name == "auth_base64") {
			return a.constant("")
		}
		return a.unknown("cluster_" + name)
	}

	variables := attribute.NewMap(a.At).
		Set(bootstrapSwitch, a.constant(strconv.FormatBool(a.bootstraps))).
		Set("cluster_ip_family", cmp.Or(a.call.clusterInput("ip_family"), a.constant("ipv4"))).
		Set("cluster_service_ipv4_cidr", cmp.Or(a.call.clusterInput("service_ipv4_cidr"), a.constant(""))).
		Set("cluster_dns_ips", a.constant(`["`+a.unknown("cluster_dns_ip").Text+`"]`))
	for _, name := range []string{"name", "endpoint", "auth_base64", "service_cidr"} {
		a.isRead["cluster_"+name] = true
		variables.Set("cluster_"+name, detail(name))
	}
	for _, key := range []string{pre, post, args} {
		variables.Set(key, cmp.Or(a.input(key), a.constant("")))
	}
	return variables
}

func (a assembly) ownTemplate() *text.Traced {
	path := a.use(templatePath)
	rendered, template, isRead := a.call.RenderFile(path.Text, a.variables())
	for _, key := range []string{pre, post, args} {
		a.isUsed[key] = !isRead || strings.Contains(template, key)
	}

	if !isRead {
		return text.Assemble(attribute.PieceAt(path.KeyAt, text.Hole("${the file at "+templatePath+"}")))
	}
	return rendered
}

// builtIn has the effect of the module's own text, and pastes the user's in just as that does.
func (a assembly) builtIn() *text.Traced {
	variables := a.variables()
	a.checkLineEnds()

	// A fault in the call of the bootstrap is found at the start of the call.
	blamed := cmp.Or(a.input(args), a.input(bootstrapSwitch), a.inputs).KeyAt

	var pieces []text.Piece
	for i, segment := range strings.Split(a.layout(), "@") {
		if i%2 == 0 {
			pieces = append(pieces, attribute.PieceAt(blamed, segment))
			continue
		}

		value := variables.Get(segment)
		a.isUsed[segment] = true
		pieces = append(pieces, value.Piece())

		// An unknown script may well end its last line.
		if isScript := segment == pre || segment == post; isScript && value.IsUnknown() {
			pieces = append(pieces, attribute.PieceAt(value.KeyAt, "\n"))
		}
	}
	return text.Assemble(pieces...)
}

// checkLineEnds is for the two inputs that the module pastes into the middle of a script.
func (a assembly) checkLineEnds() {
	if isScript := a.platform == linux || a.platform == windows; !isScript || !a.bootstraps {
		return
	}

	if arguments := a.input(args); strings.HasSuffix(arguments.String(), "\n") && !strings.HasSuffix(arguments.Text, "\\\n") {
		a.Findings.Warnf(arguments.KeyAt, finding.BootstrapArg,
			"%s ends with a line end, which cuts the call of the bootstrap off from the arguments that the module adds", args).
			Hint("wrap it in chomp(), or write it in quotes")
	}

	// A hole at the end may have one.
	script := a.input(pre)
	lastLine := script.String()[strings.LastIndex(script.String(), "\n")+1:]
	if strings.TrimSpace(lastLine) != "" && !text.HasHole(lastLine) {
		a.Findings.Warnf(script.KeyAt, finding.BootstrapArg,
			"%s has no final line end, so its last line runs into the one that prepares the bootstrap", pre).
			Hint(`end it with \n, or write it as a heredoc`)
	}
}
