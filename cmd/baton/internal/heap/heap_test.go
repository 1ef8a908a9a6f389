package heap

import "testing"

func TestTheHeapGrowsByWhatIsScanned(t *testing.T) {
	const mb = 1 << 20
	for name, c := range map[string]struct {
		live, scanned uint64
		want          int
	}{
		"nothing yet":  {0, 0, firstPercent},
		"a small heap": {5 * mb, 4 * mb, 401},
		"long texts":   {200 * mb, 5 * mb, 11},
		"many tasks":   {200 * mb, 230 * mb, 101},
	} {
		if got := growthPercent(c.live, c.scanned); got != c.want {
			t.Errorf("%s: %d%%, want %d%%", name, got, c.want)
		}
	}
}
