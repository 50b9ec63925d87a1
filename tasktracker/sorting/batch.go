package sorting

import "iter"

// AddTo takes a record whose partition the caller has chosen. It keeps neither
// string. Only such records pass through CombineBatch.
func (s *Sorter) AddTo(partition int, key, value string) {
	s.stats.Records++
	if s.batch == nil {
		s.store(partition, key, value)
	} else if !s.batch.add(partition, key, value) && s.err == nil {
		// A record that is larger than a batch has nothing to be combined with.
		if s.combineBatch(); !s.batch.add(partition, key, value) {
			s.store(partition, key, value)
		}
	}
}

func (s *Sorter) combineBatch() {
	put := func(partition int, key, value string) {
		s.stats.CombinedInto++
		s.store(partition, key, value)
	}
	s.batch.sortEach(s.options.Partitions, func(partition, count int, sorted iter.Seq2[string, string]) {
		if s.err != nil {
			return
		}
		s.stats.CombinedFrom += int64(count)
		if err := s.options.CombineBatch(partition, sorted, put); s.err == nil {
			s.err = err
		}
	})
}
