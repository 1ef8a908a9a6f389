package main

import "testing"

func TestMCPWithTheTypeScriptClient(t *testing.T) {
	runNodeClient(t, "../../internal/mcpserver/testdata/client.mjs")
}
