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

type column struct {
	name string
	wide bool
	cell func(Row) string
}

func columns(now time.Time, withDifferences bool) []column {
	all := []column{
		{"Name", false, func(r Row) string { return r.Name }},
		{"Status", false, func(r Row) string { return r.States(now) }},
		{"Roles", false, Row.roles},
		{"Age", false, func(r Row) string { return r.age(now) }},
		{"Version", false, func(r Row) string { return cmp.Or(r.Status.NodeInfo.KubeletVersion, "<unknown>") }},
		{"Blocking-Pods", false, func(r Row) string { return orNone(r.Blocking...) }},
		{"Internal-IP", true, func(r Row) string { return r.address(corev1.NodeInternalIP) }},
		{"External-IP", true, func(r Row) string { return r.address(corev1.NodeExternalIP) }},
		{"OS-Image", true, func(r Row) string { return cmp.Or(r.Status.NodeInfo.OSImage, "<unknown>") }},
		{"Kernel-Version", true, func(r Row) string { return cmp.Or(r.Status.NodeInfo.KernelVersion, "<unknown>") }},
		{"Container-Runtime", true, func(r Row) string { return cmp.Or(r.Status.NodeInfo.ContainerRuntimeVersion, "<unknown>") }},
		{"Taints", true, Row.taints},
	}
	if withDifferences {
		all = append(all, column{"Differences", false, func(r Row) string { return cmp.Or(strings.Join(r.Differences, "; "), "<none>") }})
	}
	return all
}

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
	for _, taint := range r.Spec.Taints {
		taints = append(taints, taintOf(taint).String())
	}
	return orNone(taints...)
}

// Table is the rows as kubectl's table printer takes them.
func Table(rows []Row, now time.Time, withDifferences bool) *metav1.Table {
	table, all := &metav1.Table{}, columns(now, withDifferences)
	for _, c := range all {
		definition := metav1.TableColumnDefinition{Name: c.name, Type: "string"}
		if c.wide {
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
	node.APIVersion, node.Kind = "v1", "Node"
	for key, value := range map[string]string{
		"udgen/status": r.States(now), "udgen/blocking-pods": strings.Join(r.Blocking, ","),
		"udgen/differences": strings.Join(r.Differences, "; "),
	} {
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
