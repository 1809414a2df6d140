package launchspec_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/udgen/udgen/internal/finding"
	"github.com/udgen/udgen/internal/testing/expect"
	"github.com/udgen/udgen/internal/text"
	"github.com/udgen/udgen/launchspec"
	"github.com/udgen/udgen/userdata"
)

const invalid = "error launch-invalid"

type rule = expect.Rule[string]

var variable = regexp.MustCompile(`\$[A-Z]+`)

// check takes the fields of a Spec as one line of YAML, with family and version beside them. Each $NAME is a hole.
func check(fields string) userdata.Findings {
	var document map[string]any
	if err := yaml.Unmarshal([]byte("{"+variable.ReplaceAllStringFunc(fields, text.Hole)+"}"), &document); err != nil {
		panic(err)
	}
	encoded, _ := json.Marshal(document)

	group := struct {
		launchspec.Spec
		Family  userdata.Family
		Version string
	}{Family: userdata.AL2023}
	decoder := json.NewDecoder(strings.NewReader(string(encoded)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&group); err != nil {
		panic(err)
	}

	return group.Check(userdata.Config{Family: group.Family, Cluster: userdata.Cluster{KubernetesVersion: group.Version}})
}

// refused is a row for the code launch-invalid. The wrong and the right value each go in place of the %s.
func refused(fields, wrong, right, says string) rule {
	input := fmt.Sprintf(fields, wrong)
	return rule{Name: input, Wrong: input, Want: invalid, Says: says, Right: fmt.Sprintf(fields, right)}
}

// bounded has a row for each end of a range.
func bounded(fields string, least, most int) []rule {
	says := fmt.Sprintf("use %d to %d", least, most)
	return []rule{
		refused(fields, fmt.Sprint(least-1), fmt.Sprint(least), says),
		refused(fields, fmt.Sprint(most+1), fmt.Sprint(most), says),
	}
}

func volume(ebs string) string {
	return "blockDeviceMappings: [{deviceName: /dev/xvdf, ebs: {" + ebs + "}}]"
}

// disks maps each device, given with its size, to a volume.
func disks(devices ...string) string {
	var mappings []string
	for _, device := range devices {
		name, size, _ := strings.Cut(device, " ")
		mappings = append(mappings, fmt.Sprintf("{deviceName: '%s', ebs: {volumeSize: %s}}", name, size))
	}
	return "blockDeviceMappings: [" + strings.Join(mappings, ", ") + "]"
}

func tags(count int) string {
	var pairs []string
	for i := range count {
		pairs = append(pairs, fmt.Sprintf("key%d: value", i))
	}
	return strings.Join(pairs, ", ")
}

func TestFieldRules(t *testing.T) {
	expect.Rules(t, check, []rule{
		refused("capacityType: %s", "Spot", "spot", "on-demand, spot"),
		refused("architecture: %s", "amd64", "x86_64", "x86_64, arm64"),
		refused("cni: %s", "prefix", "prefix-delegation", "launch.cni cannot be"),
		refused("cpuOptions: {nestedVirtualization: %s}", "enable", "enabled", "nestedVirtualization"),
		refused("metadataOptions: {httpEndpoint: %s}", "enable", "enabled", "httpEndpoint"),
		refused("metadataOptions: {httpProtocolIPv6: %s}", "disable", "disabled", "httpProtocolIPv6"),
		refused("metadataOptions: {httpTokens: %s}", "enabled", "required", "required, optional"),
		refused("ipPrefixCount: %s", "-1", "0", "ipPrefixCount cannot be -1"),
		refused("role: node, instanceProfile: '%s'", "node", "", "mutually exclusive"),
		refused("instanceProfile: node, role: '%s'", "$ROLE", "", "mutually exclusive"),
		refused("placementGroupSelector: {id: pg-1, name: '%s'}", "a", "", "not both"),
		refused("placementGroupSelector: {name: a, id: '%s'}", "pg-1", "", "not both"),
		{
			Name: "IMDS is off", Wrong: "metadataOptions: {httpEndpoint: disabled}", Want: "warning launch-invalid", Says: "IMDS",
			Right: "metadataOptions: {httpEndpoint: disabled}, family: Custom",
		},

		refused("tags: {%s}", tags(47), tags(46), "47 tags"),
		refused("tags: {'%s': a}", "", "k", "refuses the tag"),
		refused("tags: {'%s': a}", "aws:team", "aws-team", "refuses the tag"),
		refused("tags: {'%s': a}", "aws:$KEY", "$KEY", `"aws:$KEY"`),
		refused("tags: {%s: a}", strings.Repeat("é", 129), strings.Repeat("é", 128), "refuses the tag"),
		refused("tags: {a: %s}", strings.Repeat("é", 257), strings.Repeat("é", 256), "refuses the tag"),
		refused("tags: {a: %s$X}", strings.Repeat("v", 257), strings.Repeat("v", 256), "refuses the tag"),
	})

	expect.Rules(t, check, bounded("metadataOptions: {httpPutResponseHopLimit: %s}", 1, 64))
	expect.Rules(t, check, bounded("connectionTracking: {tcpEstablishedTimeout: %s}", 60, 432000))
	expect.Rules(t, check, bounded("connectionTracking: {udpStreamTimeout: %s}", 60, 180))
	expect.Rules(t, check, bounded("connectionTracking: {udpTimeout: %s}", 30, 60))
}

func TestImageRules(t *testing.T) {
	const alone = "an alias cannot be combined"
	expect.Rules(t, check, []rule{
		refused("ami: [{id: %s}]", "ami-", "ami-1", "not an ID"),
		refused("ami: [{id: %s}]", "img-1", "ami-1", "ami-0123abcd"),
		refused("ami: [{alias: al2023@latest}%s]", ", {id: ami-1}", "", alone),
		refused("ami: [{alias: al2023@latest%s}]", ", id: ami-1", "", alone),
		refused("ami: [{alias: al2023@latest%s}]", ", ssmParameter: /a", "", alone),
		refused("ami: [{alias: al2023@latest%s}]", ", owner: self", "", alone),
		refused("ami: [{alias: $ALIAS%s}]", ", name: a", "", alone),
		refused("ami: [{id: ami-1%s}]", ", name: a", "}, {name: a", "id cannot be combined"),
		refused("ami: [{id: ami-1%s}]", ", tags: {a: b}", "}, {tags: {a: b}", "id cannot be combined"),
		refused("ami: [{id: ami-1%s}]", ", owner: self", "", "id cannot be combined"),
		refused("ami: [{%s}]", "owner: self", "ssmParameter: /a", "selects no image"),

		refused("ami: [{alias: %s}]", "custom@latest", "AL2023@latest", "names no family"),
		refused("ami: [{alias: %s}]", "ubuntu@$RELEASE", "al2023@$RELEASE", `"ubuntu@$RELEASE" names no family`),
		refused("ami: [{alias: %s}]", "al2023", "al2023@latest", "has no version"),
		refused("ami: [{alias: al2023@%s}]", "v20250631", "v20250630", "look like v20250620"),
		refused("family: Bottlerocket, ami: [{alias: bottlerocket@%s}]", "v1.46", "v1.46.0", "look like v1.46.0"),
		refused("family: Bottlerocket, ami: [{alias: bottlerocket@%s}]", "v1.46.x", "1.46.0-431fe75a", "look like v1.46.0"),
		refused("family: Bottlerocket, ami: [{alias: bottlerocket@%s}]", "v1..0", "v1.0.0", "look like v1.46.0"),
		refused("family: Windows2022, ami: [{alias: windows2022@%s}]", "v20250620", "latest", "only @latest"),
		refused("family: AL2, ami: [{alias: al2@latest}], version: '%s'", "1.33", "1.32", "no AL2 image"),
		refused("family: AL2, ami: [{alias: al2@$RELEASE}], version: '%s'", "1.33", "1.32", "no AL2 image"),
		refused("family: Windows2025, ami: [{alias: windows2025@latest}], version: '%s'", "1.34", "1.35", "no Windows2025 image"),
		{
			Name: "another family", Wrong: "ami: [{alias: al2@latest}]", Want: "error image-mismatch", Says: "user data for AL2023",
			Right: "ami: [{alias: al2@latest}], family: Custom",
		},
		{
			Name: "another family beside a hole", Wrong: "ami: [{alias: al2@$RELEASE}]", Want: "error image-mismatch",
			Right: "ami: [{alias: al2023@$RELEASE}]",
		},
	})
}

func TestNetworkRules(t *testing.T) {
	const primary = "networkInterfaces: [{interfaceType: interface}, "
	expect.Rules(t, check, []rule{
		refused("subnets: [{id: '%s'}]", "subnet-1,subnet-2", "subnet-1", "one ID for each item"),
		refused("subnets: [{id: '%s'}]", "$A,$B", "$A", "one ID for each item"),
		refused("subnets: [{id: %s}]", "sg-$ID", "subnet-$ID", "not an ID"),
		refused("securityGroups: [{id: %s}]", "sg", "sg$ID", "sg-0123abcd"),
		refused("%s: [{name: private}]", "subnets", "securityGroups", "selects no subnet"),
		refused("subnets: [{name: private%s}]", "", ", id: subnet-1", "selects no subnet"),
		refused("subnets: [{%s}]", "", "tags: {a: b}", "is empty"),
		refused("securityGroups: [{tags: {'%s': b}}]", "", "a", "empty key"),
		refused("securityGroups: [{tags: {a: '%s'}}]", "", "*", "empty key or value"),

		refused(primary+"{deviceIndex: 1, interfaceType: %s}]", "efa", "efa-only", "interface, efa-only"),
		refused(primary+"{interfaceType: efa-only, deviceIndex: %s}]", "0", "1", "for each deviceIndex"),
		refused(primary+"{interfaceType: $TYPE, networkCardIndex: %s}]", "0", "1", "for each deviceIndex"),
		refused(primary+"{deviceIndex: 1, interfaceType: efa-only}, {deviceIndex: 2, interfaceType: %s}]", "efa-only", "interface",
			"only one"),
		refused("networkInterfaces: [{interfaceType: %s}]", "efa-only", "interface", "primary"),
		refused("networkInterfaces: [{interfaceType: $TYPE, deviceIndex: %s}]", "1", "0", "primary"),
		refused("networkInterfaces: [{interfaceType: interface, networkCardIndex: %s}]", "1", "0", "primary"),
		refused(primary+"{deviceIndex: 1, interfaceType: %s}], associatePublicIPAddress: true", "interface", "efa-only", "no public IP"),
		refused(primary+"{deviceIndex: 1, interfaceType: interface}], associatePublicIPAddress: %s", "true", "false", "no public IP"),
	})
}

func TestVolumeRules(t *testing.T) {
	expect.Rules(t, check, []rule{
		refused(disks("%s 1Gi"), "", "/dev/xvdf", "unique deviceName"),
		refused(disks("/dev/xvdf 1Gi", "%s 1Gi"), "/dev/xvdf", "/dev/xvdg", "unique deviceName"),
		refused(volume("%s"), "", "snapshotID: snap-1", "needs a volumeSize"),
		refused(volume("volumeSize: %s"), "20GB", "20G", "not a volume size"),
		refused(volume("volumeType: $TYPE, volumeSize: %s"), "0Gi", "1Gi", "not a volume size"),
		refused(volume("volumeSize: 1Gi, volumeType: %s"), "gp4", "gp3", "gp2, gp3, io1"),
		refused(volume("volumeSize: 1Gi, kmsKeyID: $KEY, encrypted: %s"), "false", "true", "encrypted: true"),
		refused(volume("volumeSize: 1Gi, volumeInitializationRate: 100, snapshotID: '%s'"), "", "snap-1", "needs a snapshotID"),

		refused(volume("volumeType: gp3, volumeSize: %sGi"), "65537", "65536", "use 1 to 65536"),
		refused(volume("volumeType: gp2, volumeSize: %sGi"), "16385", "16384", "use 1 to 16384"),
		refused(volume("volumeType: standard, volumeSize: %sGi"), "1025", "1024", "use 1 to 1024"),

		refused(volume("volumeSize: $SIZE, iops: 3000, volumeType: %s"), "gp2", "gp3", "takes no iops"),
		refused(volume("volumeSize: 4Gi, volumeType: %s"), "io1", "gp3", "needs iops"),
		refused(volume("volumeType: gp3, volumeSize: 1Gi, iops: %s"), "3001", "3000", "at least 7Gi"),
		refused(volume("volumeType: gp3, volumeSize: 10Gi, iops: %s"), "5001", "5000", "500 per GiB"),
		refused(volume("volumeType: io1, iops: 550, volumeSize: %s"), "10Gi", "11Gi", "at least 11Gi"),
		refused(volume("volumeType: io2, volumeSize: 10Gi, iops: %s"), "10001", "10000", "1000 per GiB"),
		refused(volume("volumeType: gp3, volumeSize: $SIZE, iops: %s"), "80001", "80000", "to 80000"),

		refused(volume("volumeSize: 1Gi, throughput: 125, volumeType: %s"), "gp2", "gp3", "takes no throughput"),
		refused(volume("volumeType: gp3, volumeSize: 1Gi, throughput: %s"), "751", "750", "needs 3004 IOPS"),
		refused(volume("volumeType: gp3, volumeSize: 1Ti, throughput: 2000, iops: %s"), "7999", "8000", "needs 8000 IOPS"),
	})

	expect.Rules(t, check, bounded(volume("snapshotID: snap-1, volumeInitializationRate: %s"), 100, 300))
	expect.Rules(t, check, bounded(volume("volumeType: io1, iops: 100, volumeSize: %sGi"), 4, 16384))
	expect.Rules(t, check, bounded(volume("volumeType: io2, iops: 100, volumeSize: %sGi"), 4, 65536))
	expect.Rules(t, check, bounded(volume("volumeType: st1, volumeSize: %sGi"), 125, 16384))
	expect.Rules(t, check, bounded(volume("volumeType: sc1, volumeSize: %sGi"), 125, 16384))
	expect.Rules(t, check, bounded(volume("volumeType: io1, volumeSize: 2Ti, iops: %s"), 100, 64000))
	expect.Rules(t, check, bounded(volume("volumeType: io2, volumeSize: 2Ti, iops: %s"), 100, 256000))
	expect.Rules(t, check, bounded(volume("volumeType: gp3, volumeSize: 1Ti, iops: 8000, throughput: %s"), 125, 2000))
}

func TestDeviceRules(t *testing.T) {
	const (
		unused       = "warning disk-unused"
		bottlerocket = "family: Bottlerocket, "
		root         = "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 125Gi, volumeType: "
	)
	otherRoot := disks("/dev/sda1 50Gi")

	expect.Rules(t, check, []rule{
		{Name: "another root", Wrong: otherRoot, Want: unused, Says: "deviceName: /dev/xvda", Right: disks("/dev/xvda 50Gi")},
		{Name: "both roots", Wrong: otherRoot, Want: unused, Right: disks("/dev/sda1 50Gi", "/dev/xvda 50Gi")},
		{
			Name: "a custom image", Wrong: otherRoot + ", ami: [{alias: al2023@latest}]", Want: unused,
			Right: otherRoot + ", ami: [{id: ami-1}]",
		},
		{Name: "any alias", Wrong: otherRoot + ", ami: [{alias: $ALIAS}]", Want: unused, Right: otherRoot + ", family: Custom"},
		{
			Name: "Windows", Wrong: "family: Windows2022, ami: [{id: ami-1}], " + disks("/dev/xvda $SIZE"), Want: unused, Says: "/dev/sda1",
			Right: "family: Windows2022, " + otherRoot,
		},
		{
			Name: "a large root", Wrong: bottlerocket + disks("/dev/xvda 21Gi"), Want: unused, Says: "volumeSize on /dev/xvdb",
			Right: bottlerocket + disks("/dev/xvda 20Gi"),
		},
		{
			Name: "a large root and data", Wrong: bottlerocket + disks("/dev/xvda 21Gi", "/dev/xvdc 21Gi"), Want: unused,
			Right: bottlerocket + disks("/dev/xvda 21Gi", "/dev/xvdb 21Gi"),
		},
		refused(root+"%s}}]", "st1", "gp2", "cannot boot"),
		refused(root+"sc1}}], ami: [%s]", "", "{id: ami-1}", "cannot boot"),
	})
}

func TestHoles(t *testing.T) {
	for _, c := range []struct{ fields, unchecked string }{
		{fields: "role: $X, keyName: $X, tags: {$X: $X}, instanceTypes: [$X], zones: [$X], context: $X"},
		{fields: "instanceProfile: $X, placementGroupSelector: {name: $X}"},
		{fields: "subnets: [{id: $X}, {name: $X}, {tags: {a: $X}}, {tags: {$X: '', a: b}}], securityGroups: [{id: sg-$X}, {name: $X}]"},
		{fields: "ami: [{id: $X}, {name: $X, owner: $X}, {ssmParameter: $X}]"},
		{fields: volume("snapshotID: $X, kmsKeyID: $X, encrypted: true")},
		{fields: "ami: [{alias: al2023@latest}], version: $X"},
		{fields: "family: $X"},

		{"capacityType: $X, architecture: $X", "launch.capacityType launch.architecture"},
		{"metadataOptions: {httpEndpoint: $X}", "launch.metadataOptions.httpEndpoint"},
		{"ami: [{alias: $X}]", "launch.ami[0]"},
		{"ami: [{alias: $X@latest}]", "launch.ami[0]"},
		{"ami: [{alias: al2023@v$X}]", "launch.ami[0]"},
		{"family: Windows2022, ami: [{alias: windows2022@$X}]", "launch.ami[0]"},
		{"family: AL2, ami: [{alias: al2@latest}], version: 1.$X", "cluster.kubernetesVersion"},
		{"family: $X, ami: [{alias: al2@latest}]", "family"},
		{"family: $X, metadataOptions: {httpEndpoint: disabled}", "family"},
		{"family: $X, " + disks("/dev/sda1 1Gi"), "family"},
		{volume("volumeSize: $X, volumeType: io1, iops: 64000"), "launch.blockDeviceMappings[0].ebs.volumeSize"},
		{volume("volumeSize: 1Gi, volumeType: $X, iops: 100"), "launch.blockDeviceMappings[0].ebs.volumeType"},
		{disks("/dev/sda1 1Gi", "$X 1Gi"), "launch.blockDeviceMappings[1].deviceName"},
		{"family: Bottlerocket, " + disks("/dev/xvda 50Gi", "$X 1Gi"), "launch.blockDeviceMappings[1].deviceName"},
		{
			"associatePublicIPAddress: true, networkInterfaces: [{interfaceType: interface}, {deviceIndex: 1, interfaceType: $X}]",
			"launch.networkInterfaces[1].interfaceType",
		},
	} {
		var places []string
		for _, f := range check(c.fields) {
			if f.Code != finding.ValueUnchecked || f.Severity != userdata.Note {
				t.Errorf("%s: %v", c.fields, f)
			}
			places = append(places, finding.PathString(f.Path))
		}
		expect.Equal(t, c.fields, c.unchecked, strings.Join(places, " "))
	}
}
