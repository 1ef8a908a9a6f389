package orchestrator

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/journal"
	"github.com/baton/baton/internal/support/attach"
	"github.com/baton/baton/internal/support/docfolder"
	"github.com/baton/baton/internal/support/expression"
	"github.com/baton/baton/internal/support/placeholder"
)

// This file brings files into a run as its inputs, and hands them to commands.

// File is a text, image or PDF as the value of an input.
type File = attach.File

// NewFile checks a file's content, for RunOptions.Files.
func NewFile(name string, content []byte) (File, error) {
	return attach.Read(name, bytes.NewReader(content), nil)
}

// readInputs returns all of a new run's inputs, and those of them that are files.
func readInputs(agent *config.Agent, options RunOptions, dir string) (inputs map[string]string, files map[string]File, err error) {
	if len(options.Files)+len(agent.Files)+len(agent.InputFiles) == 0 {
		return options.Inputs, nil, nil
	}
	inputs, files = map[string]string{}, map[string]File{}
	maps.Copy(inputs, options.Inputs)
	maps.Copy(files, options.Files)
	for name, file := range files {
		inputs[name] = file.Value
	}
	for name, value := range agent.Inputs {
		isGiven := func(given string) bool { return placeholder.InputKey(given) == placeholder.InputKey(name) }
		if agent.IsPath(name) && !slices.ContainsFunc(slices.Collect(maps.Keys(inputs)), isGiven) {
			inputs[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		if _, isRead := files[name]; isRead {
			continue
		} else if file, ok := agent.InputFiles[name]; ok && file.Value == inputs[name] {
			files[name] = file
		} else if agent.IsPath(name) {
			if file, err = docfolder.At(dir).ReadInput(name, inputs[name]); err != nil {
				return nil, nil, err
			}
			files[name], inputs[name] = file, file.Value
		}
	}
	return inputs, files, nil
}

// resultInputs starts the names of the inputs in a Result.
const resultInputs = "inputs."

// withFieldFiles adds a file for each reference that the agent sees as a field of an input. Only those among the inputs of
// the run resultOf are looked up, and only in that run, since a model or a stranger may have written any other.
func (e *Engine) withFieldFiles(ctx context.Context, t *preparedAgent, files map[string]File, inputs map[string]string, resultOf string) (map[string]File, error) {
	for name, ref := range t.fieldReferences(inputs) {
		file, err := File{Value: ref.String()}, ErrNotFound
		if strings.HasPrefix(name, resultInputs) {
			file.Data, err = attachments{store: e.store, run: resultOf}.load(ctx, ref)
		}
		switch {
		case errors.Is(err, ErrNotFound):
			file = attach.Unusable(fmt.Errorf("the input %s is only a reference to %s, and this store holds no run that hands the file on; "+
				"use the store of the batch that read it, or give the file itself", name, ref.Name))
		case err != nil:
			return nil, err
		case config.EvaluatesField(t.Agent, name):
			file = attach.Unusable(fmt.Errorf("an expression needs the text of the input %s, and %s there is an attachment; have a task read it first", name, ref.Name))
		}
		if files == nil {
			files = map[string]File{}
		}
		files[name] = file
	}
	return files, nil
}

// fieldReferences finds the fields of inputs that are nothing but a reference, and that the agent sees, by their names behind dots.
func (t *preparedAgent) fieldReferences(inputs map[string]string) (refs map[string]attach.Ref) {
	var walk func(name string, value gjson.Result)
	walk = func(name string, value gjson.Result) {
		if ref, is := attach.Parse(value.Str); is {
			if slices.ContainsFunc(config.InputParts(t.Agent), func(part string) bool { return placeholder.InputCovers(part, name) }) {
				if refs == nil {
					refs = map[string]attach.Ref{}
				}
				refs[name] = ref
			}
		} else if value.Type == gjson.JSON && strings.Count(name, ".") < deepestField {
			for key, field := range value.ForEach {
				walk(name+"."+key.String(), field)
			}
		}
	}
	for name, value := range inputs {
		if len(attach.Find(value)) > 0 && expression.Holds(value) {
			walk(name, gjson.Parse(value))
		}
	}
	return refs
}

const deepestField = 16

// blobsOf is sorted, so that processes which store the same ones never wait for each other in a circle.
func blobsOf(files []File) (blobs []journal.Blob) {
	for _, file := range files {
		if ref, ok := attach.Parse(file.Value); ok && file.Data != nil {
			blobs = append(blobs, journal.Blob{Digest: ref.Digest, Body: file.Data})
		}
	}
	slices.SortFunc(blobs, func(a, b journal.Blob) int { return strings.Compare(a.Digest, b.Digest) })
	return blobs
}

// extractTexts gives a new run the text of each PDF that an expression uses.
func (t *preparedAgent) extractTexts(started *record.Input, files map[string]File) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		ref, _ := attach.Parse(files[name].Value)
		if ref.Type != attach.PDF || !t.Agent.EvaluatesInput(name) {
			continue
		}
		if started.Start.PDFs == nil {
			started.Start.PDFs = map[string]record.PDFText{}
		}
		text, leftOut, err := t.textOfPDF(ref, files[name].Data)
		started.LeftOut = append(started.LeftOut, leftOut...)
		if err != nil {
			started.Start.PDFs[name] = record.PDFText{Error: t.redact(ref.Name + ": " + err.Error())}
		} else {
			started.Start.PDFs[name] = record.PDFText{Text: text}
		}
	}
}

func (t *preparedAgent) textOfPDF(ref attach.Ref, data []byte) (text string, leftOut []string, err error) {
	text, blank, err := attach.PDFText(data)
	if blank > 0 {
		leftOut = append(leftOut, t.redact(fmt.Sprintf("%s was read as text, and %d of its %d pages have none.", ref.Name, blank, ref.Pages)))
	}
	return t.redact(text), leftOut, err
}

// whyUnusable returns why a run can make no use of one of its files, if so.
func (t *preparedAgent) whyUnusable(files map[string]File) string {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if cause, is := attach.WhyUnusable(files[name].Value); is {
			return t.redact(cause)
		} else if err := t.checkFits(name, files[name]); err != nil {
			return t.redact(err.Error())
		}
	}
	return ""
}

// checkFits refuses an attachment that is placed for models only, and is past the limits of them all.
func (t *preparedAgent) checkFits(name string, file File) (err error) {
	ref, is := attach.Parse(file.Value)
	if !is {
		return nil
	}
	for _, model := range config.ModelsInUse(t.Agent) {
		if err = config.HostOf(t.Agent.Models[model]).Check(ref, len(file.Data), 0); err == nil {
			return nil
		}
	}
	isPlaced := func(used string) bool { return placeholder.InputKey(used) == placeholder.InputKey(name) }
	if err == nil || config.SeesEveryInput(t.Agent) || t.Agent.EvaluatesInput(name) || !slices.ContainsFunc(t.Agent.InputNames(), isPlaced) {
		return nil
	}
	return fmt.Errorf("%s: %w", ref.Name, err)
}

// withPaths has a call find the path of a temporary copy in the place of each of its inputs that is an attachment.
func (a attachments) withPaths(inputs map[string]string, do executor) executor {
	for name, value := range inputs {
		ref, is := attach.Parse(value)
		if !is || !config.SeesEveryInput(a.team.Agent) {
			continue
		}
		inner := do
		do = func(ctx context.Context) (record.Input, error) {
			data, err := a.load(ctx, ref)
			if errors.Is(err, ErrNotFound) {
				return inner(ctx)
			} else if err != nil {
				return record.Input{}, err
			}
			folder, err := os.MkdirTemp("", "baton-attachment-")
			if err != nil {
				return record.Input{}, err
			}
			defer os.RemoveAll(folder)
			inputs[name] = filepath.Join(folder, ref.FileName())
			if err := os.WriteFile(inputs[name], data, 0o600); err != nil {
				return record.Input{}, err
			}
			return inner(ctx)
		}
	}
	return do
}
