package expression

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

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
	if n, is := (*node).(*ast.BinaryNode); is && (n.Operator == "==" || n.Operator == "!=" || n.Operator == "in") {
		ast.Patch(node, &ast.CallNode{Callee: &ast.IdentifierNode{Value: n.Operator}, Arguments: []ast.Node{n.Left, n.Right}})
	}
}

func equal(a, b any) (bool, error) {
	if text, is := a.(string); is {
		return equalsText(text, b)
	} else if text, is := b.(string); is {
		return equalsText(text, a)
	}
	return runtime.Equal(a, b), nil
}

// equalsText refuses a text that stands for a value of the other's type. Any other text, such as "n/a", is just unequal.
func equalsText(text string, other any) (bool, error) {
	switch other := other.(type) {
	case string:
		return text == other || isBoolean(text) && strings.EqualFold(text, other), nil // spreadsheets write TRUE
	case bool:
		if isBoolean(text) {
			return false, fmt.Errorf(`the text %q is compared with a boolean; compare it with "true" or "false"`, text)
		}
	case int, int64, float64, json.Number:
		if _, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
			return false, fmt.Errorf("the text %q is compared with the number %v; put float() round the text", text, other)
		}
	}
	return false, nil
}

func isBoolean(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

func isIn(value, collection any) (bool, error) {
	switch list := collection.(type) {
	case []any:
		return isAmong(value, list)
	case []string:
		return isAmong(value, list)
	case []int:
		return isAmong(value, list)
	}
	return runtime.In(value, collection), nil
}

// isAmong reports a slip only if no item is equal.
func isAmong[T any](value any, list []T) (found bool, slip error) {
	for _, item := range list {
		same, err := equal(value, item)
		if same {
			return true, nil
		} else if slip == nil {
			slip = err
		}
	}
	return false, slip
}
