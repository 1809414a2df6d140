package conformance

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/klog/v2"
	kubeletconfig "k8s.io/kubelet/config/v1beta1"
	kubeletapis "k8s.io/kubelet/pkg/apis"

	"github.com/udgen/udgen/internal/format/kubelet"
	"github.com/udgen/udgen/internal/testing/sample"
	"github.com/udgen/udgen/internal/verb/tolerations"
	"github.com/udgen/udgen/userdata"
)

// agree compares two verdicts on 10,000 seeded values, of which a fair share must go each way.
func agree(t *testing.T, judge func(sample.Random) (value any, theirs, ours bool)) {
	const values = 10000
	random, accepted := sample.NewRandom(1), 0
	for range values {
		value, theirs, ours := judge(random)
		if theirs != ours {
			t.Fatalf("%q: Kubernetes says %t, and udgen %t", value, theirs, ours)
		}
		if ours {
			accepted++
		}
	}
	if accepted < values/20 || accepted > values-values/20 {
		t.Errorf("%d of %d values were accepted, which says little", accepted, values)
	}
}

func randomName(r sample.Random) string {
	return sample.Pick(r, "role", "os", "zone", "instance-type",
		"a"+r.Text(3, "a", "Z", "0", "-", "_", ".", " ", "é", "/", strings.Repeat("b", 31)), r.Text(2, "a", "-", "."))
}

func randomKey(r sample.Random) string {
	domain := sample.Pick(r, "example.com/", "kubernetes.io/", "k8s.io/", "node.kubernetes.io/", "kubelet.kubernetes.io/", "/")
	return sample.Pick(r, "", domain, r.Text(4, "a.", "x-", "topology.", "beta.", "A", ".", "-.", "_", strings.Repeat("c", 120))+domain) +
		randomName(r)
}

func validPair(key, value string) bool {
	return len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) == 0
}

func TestLabelsAgreeWithKubernetes(t *testing.T) {
	agree(t, func(r sample.Random) (any, bool, bool) {
		key, value := randomKey(r), randomName(r)
		prefix, _, hasPrefix := strings.Cut(key, "/")
		reserved := hasPrefix && (strings.HasSuffix("."+prefix, ".kubernetes.io") || strings.HasSuffix("."+prefix, ".k8s.io"))
		config := userdata.Config{Family: userdata.AL2, AllowPlaceholders: true, Labels: map[string]string{key: value}}
		return key + "=" + value, validPair(key, value) &&
			(!reserved || kubeletapis.IsKubeletLabel(key)), userdata.Validate(config).Err() == nil
	})
}

var effects = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}

func TestTaintsAgreeWithKubernetes(t *testing.T) {
	agree(t, func(r sample.Random) (any, bool, bool) {
		taint := corev1.Taint{Key: randomKey(r), Value: randomName(r), Effect: sample.Pick(r, append(effects, "noschedule", "NoAdmit")...)}
		_, err := userdata.ParseTaint(taint.ToString())
		return taint.ToString(), validPair(taint.Key, taint.Value) && slices.Contains(effects, taint.Effect), err == nil
	})
}

func TestQuantitiesAgreeWithKubernetes(t *testing.T) {
	agree(t, func(r sample.Random) (any, bool, bool) {
		text := r.Text(1, "-", "+") + r.Text(3, "0", "1", "25", ".") +
			r.Text(2, "m", "k", "K", "M", "G", "i", "Mi", "Pi", "Ei", "e", "E", "e3", "e-12", "-", "n", "u", " ", "B")
		quantity, err := resource.ParseQuantity(text)
		sign, ok := kubelet.QuantitySign(text)
		if ok && err == nil && sign != quantity.Sign() {
			t.Errorf("%q has the sign %d, not %d", text, quantity.Sign(), sign)
		}
		return text, err == nil, ok
	})
}

func TestTolerationsAgreeWithKubernetes(t *testing.T) {
	agree(t, func(r sample.Random) (any, bool, bool) {
		taint := corev1.Taint{Key: sample.Pick(r, "a", "b"), Value: sample.Pick(r, "", "1", "2"), Effect: sample.Pick(r, effects...)}
		theirs := corev1.Toleration{
			Key: sample.Pick(r, "", "a", "b"), Value: sample.Pick(r, "", "1", "2"), Effect: sample.Pick(r, append(effects, "")...),
			Operator: sample.Pick[corev1.TolerationOperator](r, "", "Equal", "Exists", "Gt", "exists"),
		}
		ours := tolerations.Toleration{
			Key: theirs.Key, Operator: string(theirs.Operator), Value: theirs.Value, Effect: string(theirs.Effect),
		}
		return fmt.Sprint(ours, taint), theirs.ToleratesTaint(klog.Logger{}, &taint, false), ours.Tolerates(userdata.Taint{
			Key: taint.Key, Value: taint.Value, Effect: userdata.Effect(taint.Effect),
		})
	})
}

func addFields(fields map[string]kubelet.Type, prefix string, parent reflect.Type) {
	for field := range parent.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		typed := field.Type
		if typed.Kind() == reflect.Pointer {
			typed = typed.Elem()
		}
		kind, isLeaf := map[string]kubelet.Type{
			"Duration": kubelet.Duration, "TimeOrMetaDuration": kubelet.Duration, "QuantityValue": kubelet.String,
			"map[string]string": kubelet.StringMap, "map[string]bool": kubelet.BoolMap, "map[string][]string": kubelet.StringsMap,
			"[]string": kubelet.Strings,
		}[strings.TrimPrefix(strings.TrimPrefix(typed.String(), "v1."), "resource.")]
		if !isLeaf {
			kind, isLeaf = map[reflect.Kind]kubelet.Type{
				reflect.String: kubelet.String, reflect.Bool: kubelet.Bool, reflect.Int32: kubelet.Int32, reflect.Uint32: kubelet.Int32,
				reflect.Int64: kubelet.Int64, reflect.Float64: kubelet.Float, reflect.Slice: kubelet.Objects,
			}[typed.Kind()]
		}
		switch {
		case field.Name == "TypeMeta":
		case isLeaf:
			fields[prefix+name] = kind
		default:
			addFields(fields, strings.TrimSuffix(prefix+name, ".")+strings.Repeat(".", min(len(prefix+name), 1)), typed)
		}
	}
}

func TestFieldTableIsKubeletConfiguration(t *testing.T) {
	want, got := map[string]kubelet.Type{}, map[string]kubelet.Type{}
	addFields(want, "", reflect.TypeFor[kubeletconfig.KubeletConfiguration]())

	// Karpenter decides which k8s.io/kubelet this module has. The sweep tries the newer fields on the real kubelets.
	newerThanModule := []string{"defaultPodSysctls", "memoryReservationPolicy", "tlsCurvePreferences"}
	for _, field := range kubelet.Fields() {
		if !slices.Contains(newerThanModule, field.Name) {
			got[field.Name] = field.Type
		}
	}
	equal(t, "fields", want, got)
}
