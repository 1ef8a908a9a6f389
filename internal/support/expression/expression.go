// Package expression compiles and runs the expressions of an agent file. They see only the values that they are given: no
// clock, file or network, so the same values always give the same result.
package expression

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"github.com/baton/baton/internal/support/placeholder"
)

// The variables.
const (
	Input = "input"
	Task  = "task"
	Item  = "item"
	// Output and Answer are a score's: a run's answer as a value, and as text.
	Output = "output"
	Answer = "answer"
)

const maxNodes = 2000

var object = types.TypeOf(map[string]any{})

// Expression is compiled, and safe for concurrent use.
type Expression struct {
	program *vm.Program
	// Reads are its uses of the variables.
	Reads []Read
}

// Compile checks the syntax, and that only the variables are used. An input's name may have any letter case.
func Compile(source string) (*Expression, error) {
	return compile(source, types.Map{Input: object, Task: object, Item: types.Any})
}

// CompileScore is Compile for a score, which has output and answer, and no item.
func CompileScore(source string) (*Expression, error) {
	return compile(source, types.Map{Input: object, Task: object, Output: types.Any, Answer: types.String})
}

func compile(source string, variables types.Map) (*Expression, error) {
	options := []expr.Option{
		expr.Env(variables), expr.Patch(inputKeys{}), expr.MaxNodes(maxNodes),
		// These depend on the clock, the machine's zone or the order of a map.
		expr.DisableBuiltin("now"), expr.DisableBuiltin("timezone"), expr.DisableBuiltin("toPairs"),
		expr.Function("keys", inKeyOrder(func(key string, _ any) any { return key }), new(func(any) []any)),
		expr.Function("values", inKeyOrder(func(_ string, value any) any { return value }), new(func(any) []any)),
		expr.Function("chunks", chunksOf, new(func(any, int) []any)),
	}
	// The library checks the types of its own operators, which the second compilation replaces.
	if _, err := expr.Compile(source, options...); err != nil {
		return nil, plain(err)
	}
	program, err := expr.Compile(source, append(options, strictComparisons...)...)
	if err != nil {
		return nil, plain(err)
	}
	reads, err := readsOf(source, variables)
	return &Expression{program, reads}, err
}

// Uses reports whether it reads a variable.
func (e *Expression) Uses(variable string) bool {
	return e != nil && slices.ContainsFunc(e.Reads, func(read Read) bool { return read.Path[0] == variable })
}

// Run takes inputs by their presets.InputKey.
func (e *Expression) Run(inputs, tasks map[string]any, item any) (any, error) {
	value, err := expr.Run(e.program, map[string]any{Input: inputs, Task: tasks, Item: item})
	return value, plain(err)
}

// RunScore is Run for what CompileScore returned.
func (e *Expression) RunScore(inputs, tasks map[string]any, output any, answer string) (any, error) {
	value, err := expr.Run(e.program, map[string]any{Input: inputs, Task: tasks, Output: output, Answer: answer})
	return value, plain(err)
}

// plain drops the library's drawing of the place.
func plain(err error) error {
	if at, ok := errors.AsType[*file.Error](err); ok {
		return fmt.Errorf("%s, at character %d", at.Message, at.Column+1)
	}
	return err
}

// inputKeys writes the name of each input as its key.
type inputKeys struct{}

func (inputKeys) Visit(node *ast.Node) {
	if member, is := (*node).(*ast.MemberNode); is && member.Node.String() == Input {
		if name, named := member.Property.(*ast.StringNode); named {
			name.Value = placeholder.InputKey(name.Value)
		}
	}
}

func inKeyOrder(pick func(key string, value any) any) func(...any) (any, error) {
	return func(args ...any) (any, error) {
		object, ok := args[0].(map[string]any)
		if !ok {
			return nil, errors.New("keys and values take an object")
		}
		list := make([]any, 0, len(object))
		for _, key := range slices.Sorted(maps.Keys(object)) {
			list = append(list, pick(key, object[key]))
		}
		return list, nil
	}
}
