package batch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/baton/baton/config"
	"github.com/baton/baton/orchestrator"
)

// format turns results into text. encode is called concurrently.
type format interface {
	header() []byte
	encode(*row, *orchestrator.Result) (*outcome, error)
}

func formatOf(out string, columns []string, typed *config.Output) (format, error) {
	switch extension := strings.ToLower(filepath.Ext(out)); extension {
	case ".csv":
		return newTable(',', columns, typed), nil
	case ".tsv":
		return newTable('\t', columns, typed), nil
	case ".xlsx", ".xlsm", ".xls", ".ods":
		return nil, fmt.Errorf("--out %s: baton writes no %s; name a .csv file, which spreadsheets open", out, extension)
	}
	return jsonLines{}, nil
}

// Line is one line of JSON Lines output.
type Line struct {
	Row int `json:"row"` // from 1
	*orchestrator.Result
}

type jsonLines struct{}

func (jsonLines) header() []byte { return nil }

func (jsonLines) encode(r *row, result *orchestrator.Result) (*outcome, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(Line{r.position, result})
	return &outcome{Result: result, text: text.Bytes()}, err
}
