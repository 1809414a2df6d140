package nodes

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

func orNone(values ...string) string { return cmp.Or(strings.Join(values, ","), "<none>") }

func orUnknown(value string) string { return cmp.Or(value, "<unknown>") }

type column struct {
	name string
	// isWide says that only -o wide shows it.
	isWide bool
	cell   func(Row) string
}

func columns(now time.Time, withDifferences bool) []column {
	all := []column{
		{name: "Name", cell: func(r Row) string { return r.Name }},
		{name: "Status", cell: func(r Row) string { return r.States(now) }},
		{name: "Roles", cell: Row.roles},
		{name: "Age", cell: func(r Row) string { return r.age(now) }},
		{name: "Version", cell: func(r Row) string { return orUnknown(r.Status.NodeInfo.KubeletVersion) }},
		{name: "Blocking-Pods", cell: func(r Row) string { return orNone(r.Blocking...) }},
		{name: "Internal-IP", isWide: true, cell: func(r Row) string { return r.address(corev1.NodeInternalIP) }},
		{name: "External-IP", isWide: true, cell: func(r Row) string { return r.address(corev1.NodeExternalIP) }},
		{name: "OS-Image", isWide: true, cell: func(r Row) string { return orUnknown(r.Status.NodeInfo.OSImage) }},
		{name: "Kernel-Version", isWide: true, cell: func(r Row) string { return orUnknown(r.Status.NodeInfo.KernelVersion) }},
		{name: "Container-Runtime", isWide: true, cell: func(r Row) string { return orUnknown(r.Status.NodeInfo.ContainerRuntimeVersion) }},
		{name: "Taints", isWide: true, cell: Row.taints},
	}

	if withDifferences {
		all = append(all, column{name: "Differences", cell: func(r Row) string { return orNone(r.differences()) }})
	}
	return all
}

func (r Row) differences() string { return strings.Join(r.Differences, "; ") }

func (r Row) roles() string {
	var roles []string
	for key, value := range r.Labels {
		if role, isRole := strings.CutPrefix(key, "node-role.kubernetes.io/"); isRole {
			roles = append(roles, role)
		} else if key == "kubernetes.io/role" && value != "" {
			roles = append(roles, value)
		}
	}

	slices.Sort(roles)
	return orNone(slices.Compact(roles)...)
}

func (r Row) address(kind corev1.NodeAddressType) string {
	for _, address := range r.Status.Addresses {
		if address.Type == kind {
			return address.Address
		}
	}
	return orNone()
}

func (r Row) taints() string {
	var taints []string
	for _, taint := range taintsOf(r.Node) {
		taints = append(taints, taint.String())
	}
	return orNone(taints...)
}

// Table is the rows as kubectl's table printer takes them.
func Table(rows []Row, now time.Time, withDifferences bool) *metav1.Table {
	table := &metav1.Table{}
	all := columns(now, withDifferences)

	for _, c := range all {
		definition := metav1.TableColumnDefinition{Name: c.name, Type: "string"}
		if c.isWide {
			definition.Priority = 1
		}
		table.ColumnDefinitions = append(table.ColumnDefinitions, definition)
	}
	table.ColumnDefinitions[0].Format = "name"

	for _, r := range rows {
		row := metav1.TableRow{Object: runtime.RawExtension{Object: r.Node}}
		for _, c := range all {
			row.Cells = append(row.Cells, c.cell(r))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// Object is the Node with the table's own columns as annotations, so that JSON
// and templates can reach them. They are never stored in the cluster.
func (r Row) Object(now time.Time) *corev1.Node {
	node := r.DeepCopy()
	node.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}

	annotations := map[string]string{
		"udgen/status":        r.States(now),
		"udgen/blocking-pods": strings.Join(r.Blocking, ","),
		"udgen/differences":   r.differences(),
	}
	for key, value := range annotations {
		if value != "" {
			metav1.SetMetaDataAnnotation(&node.ObjectMeta, key, value)
		}
	}
	return node
}

// Summary changes whenever the row does, but not with time alone.
func (r Row) Summary() string {
	return strings.Join(slices.Concat([]string{r.States(time.Time{}), r.roles(), r.taints()}, r.Blocking, r.Differences), " ")
}
