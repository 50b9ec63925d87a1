package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

func (b bench) tuplesTarget(ctx context.Context, _ func(func() error)) (comparison, error) {
	w := workload{input: sumBy.input, expected: visitsByDay}
	in, want, err := b.ready(w)
	if err != nil {
		return comparison{}, err
	}
	program := filepath.Join(b.scratch, "tuples")
	job := func(name string, factor float64) side {
		return side{name, factor, cached(in, checked(w, want, func(string) *exec.Cmd {
			return b.howdahCommand(ctx, "", "jar", program, name, in, "out")
		}))}
	}
	return comparison{
		promise: "a job with tuple keys and struct values takes at most 1.5 times as long as on bytes packed by hand",
		sides:   []side{job("structs", 0), job("packed", 1.5)},
	}, quietly(exec.CommandContext(ctx, "go", "build", "-o", program, "./test/workloads/tuples"))
}

// visitsByDay has, for each address and date, the sum of the amounts and the greatest URL.
func visitsByDay(in string, copies int) (all fingerprint, err error) {
	type visit struct {
		amount int
		url    string
	}
	days := map[string]visit{}
	err = eachLine(in, func(line []byte) error {
		fields := strings.Split(string(line), ",")
		key := fields[0] + "\t" + fields[2]
		amount, err := strconv.Atoi(fields[3])
		sofar := days[key]
		days[key] = visit{sofar.amount + copies*amount, max(sofar.url, fields[1])}
		return err
	})
	for key, day := range days {
		all.add(fmt.Appendf(nil, "%s\t%d\t%s", key, day.amount, day.url))
	}
	return all, err
}
