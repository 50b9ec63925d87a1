package examples

import "howdah/client/mapred"

// wordCount counts each word.
var wordCount = mapred.Job[string, int]{
	Name: "wordcount",
	Map: func(t *mapred.Task[string, int], line string) error {
		for word := range mapred.Words(line) {
			t.Emit(word, 1)
		}
		return nil
	},
	Combine: mapred.Sum[int],
}
