package expression

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm/runtime"
)

// This file keeps the text "5" from being quietly unequal to the number 5. Cells and inputs are text, so that is a common slip.

// strictComparisons put functions in the place of ==, != and in. They have the operators' names, which no expression can call.
var strictComparisons = []expr.Option{
	expr.Patch(comparisons{}),
	comparison("==", equal),
	comparison("!=", func(a, b any) (bool, error) {
		same, err := equal(a, b)
		return !same, err
	}),
	comparison("in", isIn),
}

func comparison(operator string, compare func(a, b any) (bool, error)) expr.Option {
	return expr.Function(operator, func(args ...any) (any, error) { return compare(args[0], args[1]) }, new(func(any, any) bool))
}

type comparisons struct{}

func (comparisons) Visit(node *ast.Node) {
	n, is := (*node).(*ast.BinaryNode)
	if !is || n.Operator != "==" && n.Operator != "!=" && n.Operator != "in" {
		return
	}
	if span, is := n.Right.(*ast.BinaryNode); is && span.Operator == ".." && n.Left.Type() == reflect.TypeFor[int]() {
		return // the library tests that without making the list, which may be huge
	}
	ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: n.Operator}, Arguments: []ast.Node{n.Left, n.Right}})
}

func equal(a, b any) (bool, error) {
	if err := cmp.Or(checkTypes(a, b), checkTypes(b, a)); err != nil {
		return false, err
	}
	if text, is := a.(string); is && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")) {
		other, _ := b.(string)
		return strings.EqualFold(text, other), nil // spreadsheets write TRUE
	}
	if left, right := itemsOf(a), itemsOf(b); len(left) > 0 && len(left) == len(right) {
		for i := range left {
			if same, err := equal(left[i], right[i]); !same {
				return false, err
			}
		}
		return true, nil
	}
	return runtime.Equal(a, b), nil
}

// ReadBoolean reads a boolean as people write one in a cell.
func ReadBoolean(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "yes", "y", "1", "1.0":
		return true, true
	case "false", "f", "no", "n", "0", "0.0":
		return false, true
	}
	return false, false
}

// checkTypes refuses a value that may stand for one of the other's type. Any other text, such as "n/a", is just unequal.
func checkTypes(value, other any) error {
	text, _ := value.(string)
	hasDigit := strings.ContainsAny(text, "0123456789")
	switch other.(type) {
	case bool:
		if _, isWord := ReadBoolean(text); isWord || value == 0 || value == 1 {
			return fmt.Errorf("%#v is compared with a boolean, and is not one; compare it with its own kind", value)
		}
	case int, int64, float64, json.Number:
		if hasDigit {
			return fmt.Errorf("the text %q is compared with the number %v; put float() round the text", text, other)
		}
	case time.Time:
		if hasDigit {
			return fmt.Errorf("the text %q is compared with a date; put date() round the text", text)
		}
	}
	return nil
}

// itemsOf is nil for anything but a list.
func itemsOf(value any) (items []any) {
	if items, is := value.([]any); is {
		return items
	}
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
		for _, item := range list.Seq2() {
			items = append(items, item.Interface())
		}
	}
	return items
}

// isIn reports a slip only if no item is equal.
func isIn(value, collection any) (found bool, slip error) {
	items := itemsOf(collection)
	if items == nil {
		return runtime.In(value, collection), nil
	}
	for _, item := range items {
		same, err := equal(value, item)
		if same {
			return true, nil
		}
		slip = cmp.Or(slip, err)
	}
	return false, slip
}
