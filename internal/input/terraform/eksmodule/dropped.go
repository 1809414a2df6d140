package eksmodule

// whyDropped is for an input that is not in the user data.
func (a assembly) whyDropped(key string) (why, remedy string) {
	isPart := key == preParts || key == postParts
	forPlatform := "as it builds this group's user data for " + namesOfPlatforms[a.platform]

	switch {
	case isPart && a.platform != al2023 && a.isBefore(20, 9):
		return forPlatform, `set platform = "al2023"`
	case isPart && a.platform == linux && a.input("ami_type") == nil:
		return "as with no ami_type it builds the user data for AL2", `set ami_type = "AL2023_x86_64_STANDARD"`
	case isPart && a.platform != al2023:
		return forPlatform, "use " + a.inputOfPlatform() + ", or an ami_type of AL2023"
	case key == templatePath && a.platform == al2023:
		return "as " + preParts + " takes its place", "make it one of those parts, or set " + bootstrapSwitch + " = true"
	case !isPart && a.isUsed[templatePath]:
		return "as the template at " + templatePath + " does not use it", "put ${" + key + "} into the template"
	case !isPart && a.platform == al2023:
		return forPlatform, "move it into " + preParts + ": a script as a text/x-shellscript part, and kubelet's settings as a NodeConfig"
	case a.platform == bottlerocket:
		return forPlatform, "give settings as TOML in " + args + ", and scripts as a bootstrap container"
	case a.platform == linux && key == args:
		return "as EKS writes the call of the bootstrap", "set ami_id and " + bootstrapSwitch + " = true"
	default:
		return "as " + bootstrapSwitch + " is not set, and EKS adds its own bootstrap last",
			"move it to " + a.inputOfPlatform() + ", or set ami_id and " + bootstrapSwitch + " = true"
	}
}

// inputOfPlatform is the one that works with no bootstrap of the module's.
func (a assembly) inputOfPlatform() string {
	switch a.platform {
	case al2023:
		return preParts
	case bottlerocket:
		return args
	default:
		return pre
	}
}
