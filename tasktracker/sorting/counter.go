package sorting

import (
	"slices"

	"howdah/tasktracker/segment"
)

// A Counter counts how often each key comes, in bounded memory. Whenever that is
// full, and at the end, it hands over its keys and counts, in no order.
type Counter struct {
	table *table
	add   func(key string, count uint64)
	take  func(key string, count uint64)
}

// NewCounter returns a Counter of about size bytes at most, which must be closed.
func NewCounter(size int, take func(key string, count uint64)) (*Counter, error) {
	t, err := newTable(size, nil)
	if err != nil {
		return nil, err
	}
	c := &Counter{t, t.adder(), take}
	t.combine, t.partition, t.full, t.pass = func(a, b uint64) uint64 { return a + b }, ByHash(1), c.handOver, take
	return c, nil
}

// Add counts a key, and does not keep it.
func (c *Counter) Add(key string) { c.add(key, 1) }

// Held returns about how many distinct keys it has yet to hand over.
func (c *Counter) Held() int { return len(c.table.buffer.entries) }

func (c *Counter) handOver() {
	for batch := range slices.Chunk(c.table.buffer.entries, batchSize) {
		c.table.buffer.readBatch(batch, func(key, count string) bool {
			c.take(key, segment.DecodeNumber(count))
			return true
		})
	}
}

// Close hands over what is left, and returns the memory to the system.
func (c *Counter) Close() {
	c.table.finish()
	c.handOver()
	c.table.memory.free()
	c.table.buffer.memory.free()
}
