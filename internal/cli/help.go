package cli

import (
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// keepOrderOfCommands lets each section start with what is used most. The setting is global, so it is made only once.
var keepOrderOfCommands = sync.OnceFunc(func() { cobra.EnableCommandSorting = false })

// addSection adds commands under a heading of the root's help.
func addSection(root *cobra.Command, heading string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: heading, Title: heading + ":"})
	for _, command := range commands {
		command.GroupID = heading
		root.AddCommand(command)
	}
}

const groupFlagsTopic = "group-flags"

// isInTopic reports whether a flag belongs in the help topic. The cluster's name and version also matter for checking files.
func (f *groupFlags) isInTopic(flag *pflag.Flag) bool {
	isForFiles := flag.Name == "cluster-name" || flag.Name == "kubernetes-version"
	return (f.values[flag.Name] != nil && !isForFiles) || slices.Contains([]string{"sync-taints", "compress"}, flag.Name)
}

// shortenHelp leaves the flags that describe a group to the help topic. They are hidden only for that, so completion still offers them.
func (f *groupFlags) shortenHelp(command *cobra.Command) {
	command.Long += "\nFor the flags that describe a group, run: udgen help " + groupFlagsTopic

	command.SetHelpFunc(func(command *cobra.Command, args []string) {
		f.set.VisitAll(func(flag *pflag.Flag) { flag.Hidden = f.isInTopic(flag) })
		command.Root().HelpFunc()(command, args)
	})
}

// groupFlagsHelp is a help topic, which is a command that does nothing.
func (a *app) groupFlagsHelp() *cobra.Command {
	topic := &cobra.Command{Use: groupFlagsTopic, Short: "The flags that describe a group of nodes"}

	topic.SetHelpFunc(func(*cobra.Command, []string) {
		var sample cobra.Command
		addCompress(&sample)
		f := a.addGroupFlags(&sample, allGroupFlags())
		f.set.VisitAll(func(flag *pflag.Flag) { flag.Hidden = !f.isInTopic(flag) })

		a.stdout.Printf(`With no path, these flags describe one group of nodes. With a path, they change
each of its groups. render and the commands for launch templates take them too.

Example:
  udgen validate --family AL2023 --taint team=ml:NoSchedule --max-pods 58

Flags:
%s`, f.set.FlagUsages())
	})
	return topic
}
