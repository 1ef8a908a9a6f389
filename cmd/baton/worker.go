package main

import "github.com/spf13/cobra"

func (a *app) workerCommand() *cobra.Command { return &cobra.Command{Use: "worker", Hidden: true} }
