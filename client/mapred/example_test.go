package mapred_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"howdah/client/mapred"
	"howdah/client/mapred/csv"
	"howdah/client/mapred/format"
	"howdah/client/mapred/jsonl"
	"howdah/client/mapred/mapredtest"
	"howdah/client/mapred/records"
)

// A program would pass the job to mapred.Main. Here a test runs it.
func ExampleJob() {
	wordCount := mapred.Job[string, int]{
		Name: "wordcount",
		Map: func(t *mapred.Task[string, int], line string) error {
			for word := range mapred.Words(line) {
				t.Emit(word, 1)
			}
			return nil
		},
		Combine: mapred.Sum[int],
	}
	fmt.Printf("%q", mapredtest.Run(t, wordCount, mapredtest.Records("to be or", "not to be")).Lines())
	// Output: ["be\t2" "not\t1" "or\t1" "to\t2"]
}

// Each user's pages reach the reducer together, the latest first.
func ExampleJob_secondarySort() {
	type visit struct {
		User, Page string
		At         int
	}
	type key struct {
		User string
		At   int `mapred:"desc"`
	}
	type task = mapred.Task[key, string]
	trails := mapred.Job[key, string]{
		Name: "trails",
		Mappers: []mapred.Mapper[key, string]{mapred.MapFunc(jsonl.Of[visit](), func(t *task, v visit) error {
			t.Emit(key{v.User, v.At}, v.Page)
			return nil
		})},
		GroupBy: []string{"User"},
		Reduce: mapred.ReduceFunc(func(_ *task, latest key, pages *mapred.Values[key, string]) error {
			fmt.Print(latest.User, ":")
			for key, page := range pages.Keyed() {
				fmt.Print(" ", page, "@", key.At)
			}
			fmt.Println()
			return nil
		}),
	}
	mapredtest.Run(t, trails, mapredtest.Records(visit{"ann", "/", 1}, visit{"bo", "/", 2}, visit{"ann", "/buy", 3}))
	// Output:
	// ann: /buy@3 /@1
	// bo: /@2
}

// The table is loaded once in each task, and the total is emitted at its end.
func ExampleMapAll() {
	type price struct {
		Item  string
		Cents int
	}
	type task = mapred.Task[string, int]
	takings := mapred.Job[string, int]{Name: "takings", Combine: mapred.Sum[int], Mappers: []mapred.Mapper[string, int]{
		mapred.MapAll(format.Lines, func(t *task, sold iter.Seq[string]) error {
			cents, total := map[string]int{}, 0
			for p, err := range mapred.Read(t, csv.Of[price](), "prices.csv") {
				if err != nil {
					return err
				}
				cents[p.Item] = p.Cents
			}
			for item := range sold {
				total += cents[item]
			}
			t.Emit("total", total)
			return nil
		}),
	}}
	config := mapredtest.Config{SideFiles: map[string]string{"prices.csv": "item,cents\ntea,250\nbun,100\n"}}
	result, err := config.Run(t, takings, mapredtest.Records("tea", "bun"), mapredtest.Records("tea"))
	fmt.Printf("%q %v", result.Lines(), err)
	// Output: ["total\t600"] <nil>
}

func ExampleOutput() {
	type entry struct{ Day, Text string }
	byDay := &mapred.Output[entry]{Format: jsonl.Of[entry](), Folder: func(e entry) string { return "day=" + e.Day }}
	split := mapred.Job[mapred.None, mapred.None]{
		Name: "split", MapOnly: true, Outputs: []mapred.Destination{byDay},
		Map: func(t *mapred.Task[mapred.None, mapred.None], line string) error {
			day, text, _ := strings.Cut(line, " ")
			byDay.Write(t, entry{day, text})
			return nil
		},
	}
	result := mapredtest.Run(t, split, mapredtest.Records("mon up", "tue down", "mon left"))
	fmt.Println(mapredtest.Read(t, format.Lines, result.Dir+"/day=mon/part-00000.jsonl"))
	// Output: [{"Day":"mon","Text":"up"} {"Day":"mon","Text":"left"}]
}

var shortest = mapred.NewParam("words.shortest", 1)

func ExampleParam() {
	long := mapred.Job[string, mapred.None]{Name: "long", Map: func(t *mapred.Task[string, mapred.None], word string) error {
		if len(word) >= shortest.Get(t) {
			t.Emit(word, mapred.None{})
		}
		return nil
	}}
	result, err := mapredtest.Config{Params: []mapred.Setting{shortest.Set(4)}}.Run(t, long, mapredtest.Records("an", "elephant"))
	fmt.Println(result.Lines(), err)
	// Output: [elephant] <nil>
}

// A loop halves numbers, round by round, until a counter says that none is left.
func ExampleDriver() {
	type task = mapred.Task[mapred.None, mapred.None]
	numbers := &mapred.Output[int]{Format: records.Of[int]()}
	start := mapred.Job[mapred.None, mapred.None]{
		Name: "start", MapOnly: true, Outputs: []mapred.Destination{numbers},
		Map: func(t *task, word string) error {
			numbers.Write(t, len(word))
			return nil
		},
	}
	halve := mapred.Job[mapred.None, mapred.None]{
		Name: "halve", MapOnly: true, Outputs: []mapred.Destination{numbers},
		Mappers: []mapred.Mapper[mapred.None, mapred.None]{mapred.MapFunc(numbers.Format, func(t *task, n int) error {
			if n > 1 {
				numbers.Write(t, n/2)
				t.Count("halve", "left", 1)
			}
			return nil
		})},
	}
	program := mapred.Program{Jobs: []mapred.Definition{start, halve}, Drive: func(ctx context.Context, d *mapred.Driver) error {
		current := d.Temp()
		_, err := d.Run(ctx, start.Name, mapred.Run{Input: mapred.Texts(d.Args...), Output: current})
		for left := int64(1); err == nil && left > 0; {
			var counters mapred.Counters
			previous := current
			current = d.Temp()
			counters, err = d.Run(ctx, halve.Name, mapred.Run{Input: mapred.Files(previous), Output: current})
			d.Discard(previous)
			left = counters.Get("halve", "left")
			fmt.Print(left, " ")
		}
		return err
	}}
	fmt.Println(mapredtest.Drive(t, program, nil, "an", "elephant"))
	// Output: 2 1 1 0 <nil>
}

// One job counts the words, and the next orders them by their counts.
func ExampleDriver_Chain() {
	type tally struct {
		Count int `mapred:"desc"`
		Word  string
	}
	tallies := &mapred.Output[tally]{Format: records.Of[tally]()}
	count := mapred.Job[string, mapred.None]{
		Name: "count", Outputs: []mapred.Destination{tallies},
		Map: func(t *mapred.Task[string, mapred.None], word string) error {
			t.Emit(word, mapred.None{})
			return nil
		},
		Reduce: mapred.ReduceFunc(func(t *mapred.Task[string, mapred.None], word string, uses *mapred.Values[string, mapred.None]) error {
			tallies.Write(t, tally{len(slices.Collect(uses.All())), word})
			return nil
		}),
	}
	rank := mapred.Job[tally, mapred.None]{Name: "rank", Mappers: []mapred.Mapper[tally, mapred.None]{
		mapred.MapFunc(tallies.Format, func(t *mapred.Task[tally, mapred.None], each tally) error {
			t.Emit(each, mapred.None{})
			return nil
		}),
	}}
	program := mapred.Program{Jobs: []mapred.Definition{count, rank}, Drive: func(ctx context.Context, d *mapred.Driver) error {
		return d.Chain(ctx, []string{count.Name, rank.Name}, mapred.Run{Input: mapred.Texts("be", "to", "to"), Output: d.Args[0]})
	}}
	out := t.TempDir() + "/out"
	err := mapredtest.Drive(t, program, nil, out)
	fmt.Printf("%q %v", mapredtest.Read(t, format.Lines, out), err)
	// Output: ["2\tto" "1\tbe"] <nil>
}

// A reducer may emit other types than it takes. Here it also counts.
func ExampleReduceFunc() {
	lengths := mapred.Job[int, string]{
		Name: "lengths",
		Map: func(t *mapred.Task[int, string], word string) error {
			t.Emit(len(word), word)
			return nil
		},
		Reduce: mapred.ReduceFunc(func(t *mapred.Task[string, []string], length int, words *mapred.Values[int, string]) error {
			t.Count("lengths", []string{"even", "odd"}[length%2], 1)
			t.Emit(strings.Repeat("*", length), slices.Collect(words.All()))
			return nil
		}),
	}
	result := mapredtest.Run(t, lengths, mapredtest.Records("to", "be", "not"))
	fmt.Println(strings.Join(result.Lines(), "\n"))
	fmt.Println(result.Counters.Group("lengths"))
	// Output:
	// **	["to","be"]
	// ***	["not"]
	// map[even:1 odd:1]
}
