package nodegroup

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/udgen/udgen/amifamily"
	"github.com/udgen/udgen/internal/diag"
	"github.com/udgen/udgen/internal/manifest"
	"github.com/udgen/udgen/internal/parallel"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/internal/tree"
	"github.com/udgen/udgen/userdata"
)

// Options say how to read the input.
type Options struct {
	// Stdin is read for the path "-".
	Stdin io.Reader
	// FilesRoot is one more folder from which a NodeGroup may take files, beside
	// its own and the working directory.
	FilesRoot string
	// Override changes each group, before the family and the cluster's details
	// are filled in. It is called for several groups at once. With it, no paths,
	// or only a cluster's description, yield one group called "default".
	Override func(*Group)
}

// Input is the groups in some files, in the order in which they stand.
type Input struct {
	Groups []*Group
	// Findings are about the files. Each group has its own from Render or Validate.
	Findings userdata.Findings
}

// Load reads files, directories (their .yaml, .yml and .json files, recursively)
// and "-". After an error, which is [userdata.Findings], the groups that could
// be read are still there.
func Load(paths []string, options Options) (Input, error) {
	l := loader{Options: options, classes: map[[2]string][]*object{}, used: map[*object]bool{}}
	files := manifest.Read(paths, options.Stdin)
	onlyDescribes := len(paths) <= len(files)
	for _, file := range files {
		var r diag.Report
		described := len(l.descriptions)
		for _, root := range file.Documents {
			l.sort(&r, file, root)
		}
		onlyDescribes = onlyDescribes && len(l.descriptions) > described
		l.findings = append(append(l.findings, file.Findings...), file.Report(&r)...)
	}
	makers := l.makers()
	if len(makers) == 0 && options.Override != nil && onlyDescribes {
		makers = append(makers, func() *Group { return &Group{Name: defaultName} })
	}
	groups := parallel.Map(makers, l.finish)
	l.tellApart(groups)
	if len(groups) == 0 && l.findings.Err() == nil {
		l.findings = append(l.findings, userdata.Finding{
			Severity: userdata.Error, Code: diag.NoGroup, Message: "there is no NodeGroup, NodePool or EC2NodeClass in " + cmp.Or(strings.Join(paths, ", "), "the input"),
			Hint: "each needs its apiVersion and kind; a script or TOML goes to --user-data",
		})
	}
	return Input{groups, l.findings}, l.findings.Err()
}

// Validate returns the findings of the files and of every group, in order.
func (in Input) Validate() userdata.Findings {
	return slices.Concat(in.Findings, slices.Concat(parallel.Map(in.Groups, (*Group).Validate)...))
}

type loader struct {
	Options
	objects      []*object // NodeGroups, pools and classes, in order
	descriptions []description
	// classes are indexed by their name and each scope: file, folder and "".
	classes  map[[2]string][]*object
	used     map[*object]bool
	findings userdata.Findings
}

func scopesOf(file *manifest.File) []string {
	return []string{file.Name, filepath.Dir(file.Name) + string(filepath.Separator), ""}
}

// sort files a document under its kind.
func (l *loader) sort(r *diag.Report, file *manifest.File, root *tree.Node) {
	version, foundKind := root.Get("apiVersion").String(), root.Get("kind").String()
	at, o := file.At(cmp.Or(root.Get("apiVersion"), root)), &object{file, root}
	group, release, _ := strings.Cut(version, "/")
	isKarpenterKind := (group == "karpenter.sh" && foundKind == "NodePool") || (group == "karpenter.k8s.aws" && foundKind == "EC2NodeClass")
	switch {
	case version == apiVersion && foundKind == kind:
		l.objects = append(l.objects, o)
	case strings.HasPrefix(strings.ToLower(group), "udgen") || (version == "" && (foundKind == kind || (foundKind == "" && root.Get("family") != nil))):
		if version == apiVersion {
			at = file.At(cmp.Or(root.Get("kind"), root))
		}
		r.Errorf(at, diag.KindUnsupported, "udgen does not know the kind %q of %q", text.Short(foundKind), text.Short(version)).Hint("write apiVersion: %s and kind: %s", apiVersion, kind)
	case (isKarpenterKind && release != "v1") || (strings.HasPrefix(group, "karpenter.") && (foundKind == "Provisioner" || foundKind == "AWSNodeTemplate")):
		r.Errorf(at, diag.KindUnsupported, "udgen reads Karpenter's v1 API, and this %s is %s", foundKind, release).Hint("follow Karpenter's migration guide to v1")
	case isKarpenterKind && o.name() == "":
		r.Errorf(at, diag.FieldMissing, "this %s has no metadata.name", foundKind).Hint("name it")
	case isKarpenterKind && foundKind == "EC2NodeClass":
		for _, scope := range scopesOf(file) {
			key := [2]string{o.name(), scope}
			l.classes[key] = append(l.classes[key], o)
		}
		l.objects = append(l.objects, o)
	case isKarpenterKind:
		if reference := classReference(o); cmp.Or(reference.Get("kind").String(), "EC2NodeClass") != "EC2NodeClass" {
			r.Notef(file.At(reference), diag.KindSkipped, "the NodePool %s is passed over: its class is a %s, not an EC2NodeClass", o.name(), reference.Get("kind")).Hint("its nodes have no user data of yours")
		} else {
			l.objects = append(l.objects, o)
		}
	case strings.HasPrefix(group, "karpenter.") && foundKind != "NodeClaim" && foundKind != "NodeOverlay":
		r.Warnf(at, diag.KindSkipped, "udgen does not know the kind %q of %s, and passes it over", text.Short(foundKind), group).
			Hint("it reads the NodePool of karpenter.sh and the EC2NodeClass of karpenter.k8s.aws")
	case version == "" && foundKind == "":
		if described, ok := readDescription(file, root); ok {
			l.descriptions = append(l.descriptions, described)
		}
	}
}

func classReference(pool *object) *tree.Node {
	return pool.root.Get("spec", "template", "spec", "nodeClassRef")
}

// classesOf returns the candidates in the nearest scope that has any.
func (l *loader) classesOf(pool *object) []*object {
	for _, scope := range scopesOf(pool.file) {
		if found := l.classes[[2]string{classReference(pool).Get("name").String(), scope}]; len(found) > 0 {
			return found
		}
	}
	return nil
}

// makers returns a function for each group, so that they can be made side by side.
func (l *loader) makers() []func() *Group {
	for _, o := range l.objects {
		if o.root.Get("kind").Text != "NodePool" {
			continue
		}
		if candidates := l.classesOf(o); len(candidates) > 0 && !l.used[candidates[0]] {
			for _, class := range candidates {
				l.used[class] = true
			}
		}
	}
	var makers []func() *Group
	for _, o := range l.objects {
		switch found := o.root.Get("kind").Text; {
		case found == kind:
			makers = append(makers, func() *Group { return readNodeGroup(o.file, o.root, l.FilesRoot) })
		case found == "NodePool":
			makers = append(makers, func() *Group { return l.poolGroup(o) })
		case !l.used[o]:
			makers = append(makers, func() *Group { return karpenterGroup(nil, o) })
		}
	}
	return makers
}

func (l *loader) poolGroup(pool *object) *Group {
	candidates, reference := l.classesOf(pool), classReference(pool)
	if len(candidates) == 1 {
		return karpenterGroup(pool, candidates[0])
	}
	var r diag.Report
	switch name, at := reference.Get("name").String(), pool.file.At(cmp.Or(reference.Get("name"), reference, pool.root)); {
	case name == "":
		r.Errorf(at, diag.FieldMissing, "the NodePool %s names no class", pool.name()).Hint("set spec.template.spec.nodeClassRef")
	case len(candidates) == 0:
		r.Errorf(at, diag.ClassMissing, "the EC2NodeClass %q is not in the input", name).Hint("add its file with -f")
	default:
		r.Errorf(at, diag.Ambiguous, "there is an EC2NodeClass %q in both %s and %s", name, candidates[0].file.Name, candidates[1].file.Name).
			Hint("pass only one, or put it in the pool's file or folder")
	}
	g := karpenterGroup(pool, nil)
	g.read = append(g.read, pool.file.Report(&r)...)
	return g
}

func (l *loader) finish(makeGroup func() *Group) *Group {
	g := makeGroup()
	aliased := amifamily.FamilyOf(g.Launch.AMI) // it still names the family if an image ID replaces it
	if l.Override != nil {
		l.Override(g)
	}
	g.Config.ImageFamily = amifamily.FamilyOf(g.Launch.AMI)
	g.Config.Family = cmp.Or(g.Config.Family, g.Config.ImageFamily, aliased)
	if family, err := userdata.ParseFamily(string(g.Config.Family)); err == nil {
		g.Config.Family = family
	}
	if g.karpenter != nil && g.Config.Family.IsWindows() && g.Config.InstanceStore != "" && g.originOf([]string{"instanceStore"}).file != nil {
		g.fail([]string{"instanceStore"}, diag.Warning, diag.FamilyUnsupported, "remove it", "instanceStorePolicy has no effect on Windows")
		g.Config.InstanceStore = ""
	}
	g.fillCluster(l.descriptions)
	return g
}

func (l *loader) tellApart(groups []*Group) {
	byName, byFile := map[string]*Group{}, map[[2]string]bool{}
	for _, g := range groups {
		if other := byName[g.Name]; other != nil {
			other.sharesName, g.sharesName = true, true
		}
		if byFile[[2]string{g.File, g.Name}] {
			l.findings = append(l.findings, g.Locate(userdata.Findings{{
				Severity: userdata.Error, Code: diag.Ambiguous, Path: []string{"name"},
				Message: fmt.Sprintf("this file has two groups called %q", g.Name), Hint: "rename one",
			}})...)
		}
		byName[g.Name], byFile[[2]string{g.File, g.Name}] = g, true
	}
}
