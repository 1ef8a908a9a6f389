package eval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// noise is the p below which a difference counts as real.
const noise = 0.05

// wilson is the 95% interval of a rate that was seen on so many rows.
func wilson(rate float64, rows int) (low, high float64) {
	z, n := distuv.UnitNormal.Quantile(1-noise/2), float64(rows)
	scale := 1 + z*z/n
	middle, margin := (rate+z*z/(2*n))/scale, z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))/scale
	// Rounding must not leave a rate of 0 or 1 outside.
	return max(0, min(rate, middle-margin)), min(1, max(rate, middle+margin))
}

// mcNemar is the chance that a coin would split the changed rows at least so unevenly, either way.
func mcNemar(fixed, broken int) float64 {
	if fixed == broken {
		return 1
	}
	return min(1, 2*distuv.Binomial{N: float64(fixed + broken), P: 0.5}.CDF(float64(min(fixed, broken))))
}

// maxSteps bounds the work on an exact p. Beyond it there are so many rows that the normal curve is as good.
const maxSteps = 50_000_000

// signFlip is the chance that the rows' differences would sum to at least as much, either way, if a coin gave each its sign.
func signFlip(differences []int) float64 {
	var sizes []int
	var up, gains, total, squares int
	for _, d := range differences {
		if d > 0 {
			up, gains = up+1, gains+d
		}
		if d != 0 {
			sizes, total, squares = append(sizes, max(d, -d)), total+max(d, -d), squares+d*d
		}
	}
	lesser := min(gains, total-gains)
	switch {
	case len(sizes) == 0 || slices.Min(sizes) == slices.Max(sizes):
		return mcNemar(up, len(sizes)-up)
	case lesser > maxSteps/len(sizes):
		return min(1, 2*distuv.Normal{Mu: float64(total) / 2, Sigma: math.Sqrt(float64(squares)) / 2}.CDF(float64(lesser)+0.5))
	}
	chances := make([]float64, lesser+1) // of each sum of the sizes that got one sign
	chances[0] = 1
	for _, size := range sizes {
		for sum := lesser; sum >= 0; sum-- {
			chances[sum] /= 2
			if sum >= size {
				chances[sum] += chances[sum-size] / 2
			}
		}
	}
	tail := 0.0
	for _, chance := range chances {
		tail += chance
	}
	return min(1, 2*tail)
}
