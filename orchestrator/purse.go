package orchestrator

import (
	"github.com/baton/baton/internal/config"
	"github.com/baton/baton/internal/purse"
)

// Purse caps what calls may cost together, those in flight included.
type Purse = purse.Purse

// Quote is what a call is Likely to cost, and the Most that it may.
type Quote = purse.Quote

// NewPurse returns a Purse of a limit, some of which may be spent already. Its error tells the user
// to raise the limit with the given flag, if any. A run that is given it is refused unless all its models have a price.
func NewPurse(limit, spent float64, flag string) Purse { return purse.New(limit, spent, flag) }

func checkPurse(given Purse, agent *config.Agent) error {
	if !purse.NeedsPrices(given) {
		return nil
	} else if err := config.CheckPrices(agent, "the Purse's limit"); err != nil {
		return refused(err)
	}
	return nil
}
