package cli

import "github.com/spf13/cobra"

func (a *app) fixesCommand() *cobra.Command {
	return &cobra.Command{Use: "fixes", Hidden: true}
}
