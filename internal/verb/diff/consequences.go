package diff

import (
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/udgen/udgen/internal/input/change"
)

// consequencesOf says what some changes mean for pods, where their values alone would not tell a reviewer.
func consequencesOf(changes []change.Change) []string {
	if lo.SomeBy(changes, cutsPodsOffMetadata) {
		return []string{"With a hop limit of 1, pods that are not on the host's network can no longer reach the metadata service, " +
			"and lose the node's role and region."}
	}
	return nil
}

func cutsPodsOffMetadata(c change.Change) bool {
	anySpelling := strings.ToLower(strings.ReplaceAll(c.Name, "_", ""))
	before, _ := strconv.Atoi(lo.FromPtr(c.Old))

	return strings.HasSuffix(anySpelling, "httpputresponsehoplimit") && before > 1 && lo.FromPtr(c.New) == "1"
}
