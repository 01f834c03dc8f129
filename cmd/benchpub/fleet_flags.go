package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"benchpub/collect/fleet"
)

// addFleetFlags adds the flags that start, limit and sample engines, which are the same in every suite.
func addFleetFlags(cmd *cobra.Command, f *fleet.Flags) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Settings, "set", nil, "a setting of the engines that benchpub starts, as `[LABEL:]NAME=VALUE`")
	flags.Uint32Var(&f.MemoryMB, "memory-mb", 0, "size each started engine for this many `MiB`, and stop one that grows past them")
	flags.StringVar(&f.ServerCPUs, "server-cpus", "", "pin the engines that benchpub starts to this `list` of CPUs, such as 0-3")
	flags.StringVar(&f.ClientCPUs, "client-cpus", "", "pin benchpub itself to this `list` of CPUs, and by default the engines to the rest")
	flags.IntVar(&f.ClientThreads, "client-threads", 0, "run the client on `N` threads (default: one for each of its CPUs)")
	flags.StringArrayVar(&f.Images, "server-image", nil, "record the image that a server runs, as `[LABEL=]IMAGE`")
	flags.StringSliceVar(&f.PIDs, "server-pid", nil, "sample the CPU and memory of a running server on this machine, as `[LABEL=]PID`")
	flags.StringSliceVar(&f.Cgroups, "server-cgroup", nil, "the same for a container, as `[LABEL=]FOLDER` of its cgroup")
}

// onlyOnce refuses a second file for these flags. Otherwise the last would win, and the run would lack the user's other data.
func onlyOnce(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		flag := cmd.Flags().Lookup(name)
		flag.Value = singleFile{flag.Value}
	}
}

type singleFile struct{ pflag.Value }

func (s singleFile) Set(path string) error {
	if earlier := s.String(); earlier != "" && earlier != path {
		return fmt.Errorf("it takes one file, and already has %s: join the two into one", earlier)
	}
	return s.Value.Set(path)
}

// addProfileFlag adds --profile, whose default is the first of the names.
func addProfileFlag(cmd *cobra.Command, choice *string, names []string) {
	usage := "the size of the run, as a `name` (" + strings.Join(names, ", ") + ") or a TOML file; see --print-profile"
	cmd.Flags().StringVar(choice, "profile", names[0], usage)
	completeFlag(cmd, "profile", func() []string { return names })
}

// addPrintProfileFlag adds --print-profile.
func addPrintProfileFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("print-profile", false, "print the profile as a file to edit, and stop")
}
