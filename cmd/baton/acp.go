package main

import "github.com/spf13/cobra"

func (a *app) acpCommand() *cobra.Command { return &cobra.Command{Use: "acp", Hidden: true} }
