package tools_test

import (
	"context"
	"fmt"

	"github.com/baton/baton/orchestrator/tools"
)

func ExampleFunc() {
	type query struct {
		Item string `json:"item" jsonschema:"The item's code"`
	}
	type stock struct {
		Left int `json:"left"`
	}
	shelf := map[string]int{"A-1": 12}
	tool := tools.Func("stock", "Says how many of an item are left", func(_ context.Context, q query) (stock, error) {
		return stock{Left: shelf[q.Item]}, nil
	})
	tool.Changes = false // it only reads, so it may run again after a crash

	fmt.Println(tool.Run(context.Background(), tools.Site{}, `{"item": "A-1"}`).Text)
	fmt.Println(tool.Run(context.Background(), tools.Site{}, `{"code": "A-1"}`).Text)
	// Output:
	// {"left":12}
	// stock failed: bad arguments: missing "item"
	// You called: stock {"code": "A-1"}
	// A valid call: stock {"item":"..."}
}
