package batch

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/core/rules"
	"github.com/baton/baton/internal/rows"
	"github.com/baton/baton/internal/support/attach"
	"github.com/baton/baton/internal/support/batchapi"
	"github.com/baton/baton/internal/support/placeholder"
	"github.com/baton/baton/internal/support/sizes"
	"github.com/baton/baton/internal/toolbox"
	"github.com/baton/baton/presets"
)

// Estimate is what a batch is likely to take if every row goes well at the first attempt, and no tool is called.
// It counts the rows that are done already too.
type Estimate struct {
	Rows         int     `json:"rows"`
	Calls        int     `json:"calls"`
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	Cost         float64 `json:"cost"`
	// Unpriced are the models whose calls the cost leaves out.
	Unpriced []string `json:"unpriced,omitempty"`
}

// Estimate sizes every wanted row. It needs no store, and calls nothing.
func (b *Batch) Estimate(ctx context.Context) (Estimate, error) {
	measured, err := b.sizeRows(ctx, b.wanted())
	if err != nil {
		return Estimate{}, err
	}
	estimate, err := b.estimate(measured)
	estimate.Rows, estimate.Unpriced = b.wanted(), config.Unpriced(b.agent)
	return estimate, err
}

// rowSizes sums up rows that each get a run.
type rowSizes struct {
	agent    *config.Agent
	rows     int
	bytes    map[string]int                // by the key of a column
	attached map[string]map[attach.Ref]int // by the same, how many attachments there are of each size
	// sample is an even choice of the rows, for an agent whose work depends on what they say.
	sample []rows.Row
	choice *rand.Rand // nil for any other agent
	held   int        // bytes
}

// maxSample and sampleBytes bound the rows that are played one by one.
const maxSample, sampleBytes = 500, 32 << 20

func (s *rowSizes) add(r *row) {
	s.rows++
	if s.bytes == nil {
		s.bytes, s.attached = map[string]int{}, map[string]map[attach.Ref]int{}
		if slices.ContainsFunc(r.Names, s.agent.EvaluatesInput) {
			s.choice = rand.New(rand.NewPCG(1, 1)) // so that the same rows get the same estimate
		}
	}
	if s.choice != nil {
		s.offer(r.Row)
	}
	for i, value := range r.Inputs() {
		key := placeholder.InputKey(r.Names[i])
		s.bytes[key] += len(value)
		if ref, is := attach.Parse(value); is {
			if s.attached[key] == nil {
				s.attached[key] = map[attach.Ref]int{}
			}
			s.attached[key][attach.Ref{Width: ref.Width, Height: ref.Height, Pages: ref.Pages}]++
		}
	}
}

func (s *rowSizes) total() (bytes int) {
	for _, ofColumn := range s.bytes {
		bytes += ofColumn
	}
	return bytes
}

func (s *rowSizes) offer(r rows.Row) {
	if len(s.sample) == s.rows-1 && s.rows <= maxSample && s.held < sampleBytes {
		s.sample, s.held = append(s.sample, r), s.held+len(strings.Join(r.Inputs(), ""))
	} else if at := s.choice.IntN(s.rows); at < len(s.sample) {
		s.sample[at] = r
	}
}

// meanRow has inputs of the mean size. An attachment is a text of as many tokens as the host counts for it.
func (b *Batch) meanRow(of rowSizes, host attach.Host) map[string]string {
	inputs := map[string]string{}
	for name, value := range b.agent.Inputs {
		if ref, is := attach.Parse(value); is {
			inputs[placeholder.InputKey(name)] = value + strings.Repeat("x", host.Tokens(ref)*sizes.BytesPerToken)
		}
	}
	for key, bytes := range of.bytes {
		for ref, count := range of.attached[key] {
			bytes += count * host.Tokens(ref) * sizes.BytesPerToken
		}
		inputs[key] = strings.Repeat("x", int(math.Ceil(float64(bytes)/float64(max(of.rows, 1)))))
	}
	return inputs
}

func (b *Batch) sizeRows(ctx context.Context, first int) (sum rowSizes, err error) {
	sum.agent = b.agent
	for c := range b.chunks(b.visible) {
		for i := range c.rows {
			if r := &c.rows[i]; r.position <= first && !r.repeats {
				sum.add(r)
			}
		}
		if err = cmp.Or(c.err, ctx.Err()); err != nil {
			break
		}
	}
	return sum, err
}

// estimate plays one row of the mean size, as a prompt grows in step with the inputs in it, or else each of the sample.
func (b *Batch) estimate(of rowSizes) (Estimate, error) {
	var sum tally
	for _, r := range of.sample {
		inputs, pdfs := (&row{Row: r}).inputs(), map[string]string{}
		for name, file := range b.source.Files(r) {
			if ref, _ := attach.Parse(file.Value); ref.Type == attach.PDF && b.agent.EvaluatesInput(name) {
				pdfs[name], _, _ = attach.PDFText(file.Data) // a row without any fails at no cost
			}
		}
		calls, err := rules.DryRun(b.agent, inputs, pdfs)
		if err != nil {
			return Estimate{}, err
		}
		for _, call := range calls {
			for _, ref := range call.Attachments {
				call.InputBytes += config.HostOf(b.agent.Models[call.Model]).Tokens(ref) * sizes.BytesPerToken
			}
			sum.add(b, call, float64(of.rows)/float64(len(of.sample)))
		}
	}
	for i := 0; i < len(attach.Hosts) && len(of.sample) == 0; i++ {
		calls, err := rules.DryRun(b.agent, b.meanRow(of, attach.Hosts[i]), nil)
		if err != nil {
			return Estimate{}, err
		}
		for _, call := range calls {
			if config.HostOf(b.agent.Models[call.Model]) == attach.Hosts[i] {
				sum.add(b, call, float64(of.rows))
			}
		}
	}
	return Estimate{Calls: int(math.Round(sum.calls)), InputTokens: sum.used.Input, OutputTokens: sum.used.Output, Cost: sum.cost}, nil
}

type tally struct {
	calls, cost float64
	used        presets.Usage
}

// add counts a call that is made so many times.
func (t *tally) add(b *Batch, call rules.LikelyCall, times float64) {
	bytes := call.InputBytes + toolbox.DeclaredBytes(call.Agent, call.Preset)
	used := presets.Usage{Input: int(float64(bytes) * times / sizes.BytesPerToken), Output: int(float64(call.ReplyTokens) * times)}
	t.calls, t.cost = t.calls+times, t.cost+b.cost(call.Model, used)
	t.used.Input, t.used.Output = t.used.Input+used.Input, t.used.Output+used.Output
}

// cost is what this invocation would pay a model.
func (b *Batch) cost(model string, used presets.Usage) float64 {
	settings := b.agent.Models[model]
	return batchapi.Charged(config.CostOf(settings, used), b.options.BatchAPI && config.HasBatchAPI(settings))
}
