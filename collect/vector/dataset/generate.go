package dataset

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const (
	generatedPrefix = "clustered-"
	// GeneratedExample shows how generated datasets are named: clustered-ROWSxDIMENSIONS-METRIC.
	GeneratedExample = "clustered-100000x128-angular"

	// maxRows leaves room in a 32-bit id for the rows that churn adds.
	maxRows          = 1_000_000_000
	generatedQueries = 10_000
	clusters         = 16
	// centreSpread is how far apart the centres lie, relative to the spread within a cluster. Clusters
	// that overlap keep the graph connected, while the many dimensions keep neighbours hard to find.
	centreSpread = 0.5
)

// Streams of random numbers, kept apart so that fewer rows are a prefix of more.
const (
	streamCentres = iota
	streamRows
	streamQueries
	streamChurn
	streamHeldOut
)

func generated(name string, seed uint64) (*Source, error) {
	shape := Shape{Name: name, Queries: generatedQueries}
	_, err := fmt.Sscanf(name, generatedPrefix+"%dx%d-%s", &shape.Rows, &shape.Dim, &shape.Metric)
	if err != nil || !slices.Contains(Metrics(), string(shape.Metric)) ||
		shape.Rows < 1 || shape.Rows > maxRows || shape.Dim < 2 || shape.Dim > MaxDim {
		return nil, fmt.Errorf("dataset %.80q: a generated one is named like %s, with up to %d rows, 2 to %d dimensions, and one of %v",
			name, GeneratedExample, maxRows, MaxDim, Metrics())
	}
	return &Source{Shape: shape, Where: name, fill: func(train, test Matrix) error {
		centres := Matrix{shape.Dim, make([]float32, clusters*shape.Dim)}
		random := rand.NewPCG(seed, streamCentres)
		for i := range centres.Data {
			centres.Data[i] = centreSpread * bell(random)
		}
		scatter(train, centres, rand.NewPCG(seed, streamRows))
		scatter(test, centres, rand.NewPCG(seed, streamQueries))
		return nil
	}}, nil
}

func scatter(points, centres Matrix, random *rand.PCG) {
	for i := range points.Len() {
		point := points.Row(i)
		for j, centre := range centres.Row(int(random.Uint64() % clusters)) {
			point[j] = centre + bell(random)
		}
	}
}

// bell is roughly normal, with a deviation of 1.15. It adds integers and scales by a power of two,
// so the data, and with it the hash, is the same on every processor.
func bell(random *rand.PCG) float32 {
	bits := random.Uint64()
	sum := int32(bits&0xFFFF + bits>>16&0xFFFF + bits>>32&0xFFFF + bits>>48)
	return float32(sum-2*0xFFFF) / (1 << 15)
}
