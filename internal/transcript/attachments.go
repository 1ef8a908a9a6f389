package transcript

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/core/record"
	"github.com/baton/baton/internal/engineapi"
	"github.com/baton/baton/internal/support/attach"
	"github.com/baton/baton/orchestrator"
)

// This file deals with attachments. A transcript holds their references, and never their bytes.

// pdfText is the text of a PDF, or why it has none.
type pdfText struct {
	Text  text `yaml:"text,omitempty"`
	Error text `yaml:"error,omitempty"`
}

func (f *file) keepPDFs(start *record.Start) {
	f.PDFs, f.Unusable = map[string]pdfText{}, text(start.Unusable)
	for name, pdf := range start.PDFs {
		f.PDFs[name] = pdfText{text(pdf.Text), text(pdf.Error)}
	}
}

func (f *file) pdfs() map[string]record.PDFText {
	pdfs := map[string]record.PDFText{}
	for name, pdf := range f.PDFs {
		pdfs[name] = record.PDFText{Text: string(pdf.Text), Error: string(pdf.Error)}
	}
	return pdfs
}

// inputFiles returns all inputs as files that have been read, with the bytes of attachments from the store.
func (f *file) inputFiles(ctx context.Context, engine *orchestrator.Engine) (map[string]orchestrator.File, error) {
	files := map[string]orchestrator.File{}
	for name, value := range f.Inputs {
		file := orchestrator.File{Value: string(value)}
		if ref, is := attach.Parse(file.Value); is {
			var err error
			if file.Data, err = engineapi.Of(engine).Store().Blob(ctx, ref.Digest); errors.Is(err, orchestrator.ErrNotFound) {
				return nil, fmt.Errorf("%s was left as it was, because its input %s is the attachment %s, which this store does not hold; "+
					"record it anew with: baton run AGENT --input %[2]s=@FILE --record %[1]s", f.path, name, ref.Name)
			} else if err != nil {
				return nil, err
			}
		}
		files[name] = file
	}
	return files, nil
}
