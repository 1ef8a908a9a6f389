package expression

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/types"
)

// This file finds how an expression uses its variables. The language takes a field that is not there for nil, and values
// of two types for unequal, so a slip would quietly decide a condition.

// EachItem stands in a path for each item of a list.
const EachItem = "0"

// Read is one use of a variable.
type Read struct {
	// Path is the variable and the fields that follow it.
	Path []string
	// Optional marks a field that may be absent: it follows ?., precedes ?? or is compared with nil.
	Optional bool
	InList   bool // it is of each item of a list that is read too
	// Literals are the texts, numbers and booleans that it is tested for being equal to.
	Literals []any
	// Whole marks one that is all of the expression, and AsText one that chunks is given.
	Whole, AsText bool
	// Expected marks an input that is equated with a run's result, subtracted from one, looked for in one, or a list that one must be in.
	Expected bool
	// EquatedWith is the input, if any, that it is tested for being equal to with no conversion.
	EquatedWith string

	bounds []any // the literals that it is tested for being above or below
	list   *Read // whose items it is of, until Path is complete
}

// OnlyTestsBlank reports a read that needs to know no more of a text than whether there is any.
func (r Read) OnlyTestsBlank() bool { return slices.Equal(r.Literals, []any{""}) }

func readsOf(source string, variables types.Map) (reads []Read, err error) {
	tree, err := parser.Parse(source)
	if err != nil {
		return nil, err
	}
	f := &readFinder{of: map[ast.Node]*Read{}, items: map[ast.Node]*Read{}, origins: originsIn(tree.Node)}
	ast.Walk(&tree.Node, f)
	if whole := f.of[tree.Node]; whole != nil {
		whole.Whole = true
	}
	for _, r := range f.all {
		read := *r
		for ; read.list != nil; read.list = read.list.list {
			read.Path = slices.Concat(read.list.Path, read.Path)
		}
		if _, isVariable := variables[read.Path[0]]; isVariable {
			reads, err = append(reads, read), cmp.Or(err, read.mistake())
		}
	}
	return reads, err
}

// mistake refuses an input beside a number or a boolean, since text is neither.
func (r Read) mistake() error {
	name := strings.Join(r.Path, ".")
	if name == Input || name == Task {
		return fmt.Errorf("name what you mean of %s, as in %[1]s.NAME", name)
	}
	if r.Path[0] != Input || len(r.Path) > 2 {
		return nil
	}
	for _, literal := range slices.Concat(r.Literals, r.bounds) {
		switch literal.(type) {
		case float64:
			return fmt.Errorf("%s is text; to compare it with a number, write float(%[1]s)", name)
		case bool:
			return fmt.Errorf(`%s is text; compare it with a text, as in lower(%[1]s) == "true"`, name)
		}
	}
	return nil
}

// readFinder is shown each node after those within it.
type readFinder struct {
	all     []*Read
	of      map[ast.Node]*Read // the node that a read ends in
	items   map[ast.Node]*Read // the # of a predicate whose list is yet to come, and a list with the same items as a read
	origins map[ast.Node]ast.Node
}

func (f *readFinder) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		f.of[n] = &Read{Path: []string{n.Value}}
		f.all = append(f.all, f.of[n])
	case *ast.PointerNode:
		if n.Name == "" {
			f.of[n] = &Read{Path: []string{EachItem}, InList: true}
			f.all, f.items[n] = append(f.all, f.of[n]), f.of[n]
		}
	case *ast.ChainNode:
		f.of[n] = f.of[n.Node]
	case *ast.MemberNode:
		f.member(n)
	case *ast.UnaryNode:
		if negated, is := n.Node.(*ast.BinaryNode); is && negated.Operator == "!=" {
			f.compared("==", negated.Left, negated.Right)
		}
	case *ast.BinaryNode:
		f.compared(n.Operator, n.Left, n.Right)
		f.binary(n.Operator, n.Left, n.Right)
		if n.Operator != "??" && n.Operator != "in" {
			f.binary(n.Operator, n.Right, n.Left)
		}
	case *ast.BuiltinNode:
		f.builtin(n)
	case *ast.CallNode:
		if n.Callee.String() == "chunks" && len(n.Arguments) > 0 && f.of[n.Arguments[0]] != nil {
			f.of[n.Arguments[0]].AsText = true
		}
	}
}

func (f *readFinder) member(n *ast.MemberNode) {
	read := f.of[n.Node]
	if read == nil {
		return
	}
	switch name := n.Property.(type) {
	case *ast.StringNode:
		read.Path = append(read.Path, name.Value)
	case *ast.IntegerNode:
		read.Path = append(read.Path, strconv.Itoa(name.Value))
	default:
		return
	}
	read.Optional, f.of[n] = read.Optional || n.Optional, read
}

func (f *readFinder) binary(operator string, side, other ast.Node) {
	if read, input := f.of[side], f.of[other]; (operator == "==" || operator == "!=") && read != nil && input != nil && input.Path[0] == Input && len(input.Path) == 2 {
		read.EquatedWith = strings.Join(input.Path, ".")
	}
	read, others := f.of[side], []ast.Node{other}
	if list, isList := other.(*ast.ArrayNode); isList && operator == "in" {
		operator, others = "==", list.Nodes
	}
	switch _, isNil := other.(*ast.NilNode); {
	case read == nil:
	case operator == "??" || isNil:
		read.Optional = true
	case operator == "==" || operator == "!=":
		read.Literals = append(read.Literals, literalsAmong(others)...)
	case slices.Contains([]string{"<", "<=", ">", ">="}, operator):
		read.bounds = literalsAmong(others)
	}
}

func literalsAmong(nodes []ast.Node) (literals []any) {
	for _, node := range nodes {
		switch literal := node.(type) {
		case *ast.StringNode:
			literals = append(literals, literal.Value)
		case *ast.IntegerNode:
			literals = append(literals, float64(literal.Value))
		case *ast.FloatNode:
			literals = append(literals, literal.Value)
		case *ast.BoolNode:
			literals = append(literals, literal.Value)
		}
	}
	return literals
}

// compared marks an input that holds the right result. One that a result is looked for in, as a quote is in its source, does not.
func (f *readFinder) compared(operator string, left, right ast.Node) {
	expect := func(input, result *Read) {
		if input != nil && result != nil && input.Path[0] == Input && result.Path[0] != Input {
			input.Expected = true
		}
	}
	first, second := f.behind(left), f.behind(right)
	switch operator {
	case "==", "-", "in":
		expect(first, second)
		expect(second, first)
	case "contains", "startsWith", "endsWith", "matches":
		expect(second, first)
	}
}

// conversions change only how a value is written.
var conversions = []string{
	"float", "int", "string", "lower", "upper", "trim", "trimPrefix", "trimSuffix", "replace", "round", "date",
	"split", "join", "sort", "uniq", "map", "fromJSON", "toJSON",
}

// behind finds the read that a value comes from, past conversions and names.
func (f *readFinder) behind(node ast.Node) *Read {
	if call, is := node.(*ast.BuiltinNode); is && len(call.Arguments) > 0 && slices.Contains(conversions, call.Name) {
		return f.behind(call.Arguments[0])
	} else if origin := f.origins[node]; origin != nil {
		return f.behind(origin)
	}
	return f.of[node]
}

// originsIn leads from each use of a let to its value, and from each # to its list.
func originsIn(tree ast.Node) map[ast.Node]ast.Node {
	origins := map[ast.Node]ast.Node{}
	link := func(scope ast.Node, name string, origin ast.Node) {
		ast.Find(scope, func(node ast.Node) bool {
			switch node.(type) {
			case *ast.IdentifierNode, *ast.PointerNode:
				if origins[node] == nil && node.String() == name { // an inner scope has come first
					origins[node] = origin
				}
			}
			return false
		})
	}
	ast.Find(tree, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.VariableDeclaratorNode:
			link(n.Expr, n.Name, n.Value)
		case *ast.BuiltinNode:
			if len(n.Arguments) > 1 {
				if predicate, is := n.Arguments[1].(*ast.PredicateNode); is {
					link(predicate, "#", n.Arguments[0])
				}
			}
		}
		return false
	})
	return origins
}

// builtin ties each # of a predicate to the list that it goes through.
func (f *readFinder) builtin(n *ast.BuiltinNode) {
	if len(n.Arguments) == 0 {
		return
	}
	list := cmp.Or(f.of[n.Arguments[0]], f.items[n.Arguments[0]])
	if slices.Contains([]string{"filter", "sortBy", "take", "reverse", "uniq"}, n.Name) {
		f.items[n] = list
	}
	for _, argument := range n.Arguments[1:] {
		if _, isPredicate := argument.(*ast.PredicateNode); !isPredicate {
			continue
		}
		ast.Find(argument, func(inner ast.Node) bool {
			if _, isItem := inner.(*ast.PointerNode); isItem && f.items[inner] != nil {
				f.items[inner].list = list
				delete(f.items, inner)
			}
			return false
		})
	}
}
