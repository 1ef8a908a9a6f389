package main

import "github.com/spf13/cobra"

func (a *app) chatCommand() *cobra.Command { return &cobra.Command{Use: "chat", Hidden: true} }
