package term

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/termios"
	xterm "golang.org/x/term"

	"github.com/baton/baton/internal/support/lazy"
)

// This file lets a person edit a line, with cursor keys and history.

// A line that is being edited shows these in place of a line break and a tab.
const (
	shownBreak = "␤"
	shownTab   = "␉"
)

const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

// editLine reads a line from the terminal tty. For a message, it keeps a history, and a paste of many lines is one.
func (c *Console) editLine(ctx context.Context, prompt string, message bool) (string, error) {
	restore, err := takeKeys(int(c.tty.Fd()))
	if err != nil {
		return "", err
	}
	defer restore()
	screen := bufio.NewWriter(c.out)
	defer screen.Flush()
	editor := xterm.NewTerminal(struct {
		io.Reader
		io.Writer
	}{&keys{ctx: ctx, in: &c.in, screen: screen, message: message}, screen}, prompt)
	if width, height, err := xterm.GetSize(int(c.tty.Fd())); err == nil && width > 0 {
		_ = editor.SetSize(width, height) // it only fails to repaint, and nothing is painted yet
	}
	if message {
		editor.History = &c.history
	}
	editor.SetBracketedPasteMode(true)
	defer editor.SetBracketedPasteMode(false)
	line, err := editor.ReadLine()
	if errors.Is(err, xterm.ErrPasteIndicator) {
		err = nil
	}
	return strings.NewReplacer(shownBreak, "\n", shownTab, "\t").Replace(line), err
}

// takeKeys has a terminal pass each key on without showing it. Unlike raw mode, that leaves Ctrl-C
// and Ctrl-Z as signals, and lets other output start its lines at the left.
func takeKeys(tty int) (restore func(), err error) {
	before, err := xterm.GetState(tty)
	if err != nil {
		return nil, err
	}
	modes, err := termios.GetTermios(tty)
	if err != nil {
		return nil, err
	}
	take := func() error {
		return termios.SetTermios(tty, uint32(modes.Ispeed), uint32(modes.Ospeed), //nolint:unconvert // their type differs by system
			map[termios.CC]uint8{}, nil, nil, nil, map[termios.L]bool{termios.ICANON: false, termios.ECHO: false})
	}
	if err := take(); err != nil {
		return nil, err
	}
	// A shell sets its own modes while baton is suspended.
	continued, ended := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(continued, syscall.SIGCONT)
	go func() {
		defer close(ended)
		for range continued {
			_ = take() // at worst, the terminal edits the line itself
		}
	}()
	return func() {
		signal.Stop(continued)
		close(continued)
		<-ended
		_ = xterm.Restore(tty, before) // it fails only if the terminal is gone
	}, nil
}

// keys hands the editor one key at a time, so that what is typed ahead stays for the next line.
type keys struct {
	ctx     context.Context
	in      *input
	screen  *bufio.Writer
	message bool
	pasting bool
}

var escapeSequence = lazy.Regexp(`^\x1b(\[[0-?]*[ -/]*[@-~]|O.|[^\[O])`)

// sameKeys gives other terminals' sequences as those that the editor knows.
var sameKeys = map[string]string{
	"\x1bOA": "\x1b[A", "\x1bOB": "\x1b[B", "\x1bOC": "\x1b[C", "\x1bOD": "\x1b[D", "\x1bOH": "\x1b[H", "\x1bOF": "\x1b[F",
	"\x1b[1~": "\x1b[H", "\x1b[4~": "\x1b[F", "\x1b[1;5C": "\x1b[1;3C", "\x1b[1;5D": "\x1b[1;3D", "\x1bf": "\x1b[1;3C", "\x1bb": "\x1b[1;3D",
}

func (k *keys) Read(buffer []byte) (int, error) {
	for len(k.in.unread) == 0 {
		if err := errors.Join(k.screen.Flush(), k.in.fill(k.ctx)); err != nil {
			return 0, err
		}
	}
	return copy(buffer, k.translate(k.next())), nil
}

// next takes a character or an escape sequence.
func (k *keys) next() string {
	size := 0
	for more := true; size == 0 && more; more = size == 0 && k.in.fillSoon(k.ctx) {
		if head := k.in.unread[:min(len(k.in.unread), 16)]; head[0] == '\x1b' {
			size = len(escapeSequence().Find(head))
		} else if utf8.FullRune(head) {
			_, size = utf8.DecodeRune(head)
		}
	}
	key := string(k.in.unread[:max(size, 1)])
	k.in.unread = k.in.unread[len(key):]
	return key
}

func (k *keys) translate(key string) string {
	// Text goes in as a paste, since the editor drops what is typed past 4,096 characters.
	text := func(text string) string { return pasteStart + text + pasteEnd }
	switch first, _ := utf8.DecodeRuneInString(key); {
	case key == pasteStart, key == pasteEnd:
		k.pasting = key == pasteStart
	case key == "\n" || key == "\r":
		// A terminal that does not mark a paste gives it away by its speed.
		if k.pasting || k.message && k.in.hasMore(k.ctx) {
			return text(shownBreak)
		}
		return key
	case key == "\t":
		return text(shownTab)
	case !unicode.IsControl(first) && first != utf8.RuneError:
		return text(key)
	case k.pasting: // what is pasted is no key
	case sameKeys[key] != "":
		return sameKeys[key]
	case first < utf8.RuneSelf && first != '\x1b', strings.HasPrefix(key, "\x1b["):
		return key
	}
	return ""
}

// history holds the messages of this process, oldest first.
type history []string

func (h *history) Len() int        { return len(*h) }
func (h *history) At(i int) string { return (*h)[len(*h)-1-i] }

func (h *history) Add(line string) {
	if strings.TrimSpace(line) != "" && (h.Len() == 0 || h.At(0) != line) {
		*h = append(*h, line)
	}
}
