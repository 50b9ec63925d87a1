package examples

import (
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"

	"howdah/client/mapred"
)

// sumBy sums the last comma-separated field of each line by the first.
var sumBy = mapred.Job[string, int]{
	Name: "sumby",
	Map: func(t *mapred.Task[string, int], line string) error {
		if strings.TrimSpace(line) == "" {
			return nil
		}
		first, last, err := outerFields(line)
		if err != nil {
			return err
		}
		amount, err := strconv.Atoi(strings.TrimSpace(last))
		if err != nil {
			return fmt.Errorf("the last field, %.40q, is not a whole number of 64 bits; remove any header line, and scale decimals", last)
		}
		t.Emit(first, amount)
		return nil
	},
	Combine: mapred.Sum[int],
}

func outerFields(line string) (first, last string, err error) {
	first, _, found := strings.Cut(line, ",")
	if !found {
		return "", "", fmt.Errorf("the line %.40q has no comma; sumby reads KEY,...,NUMBER", line)
	}
	if line[0] != '"' && line[len(line)-1] != '"' {
		return first, line[strings.LastIndexByte(line, ',')+1:], nil
	}
	fields, err := csv.NewReader(strings.NewReader(line)).Read()
	if err != nil {
		return "", "", fmt.Errorf("the line %.40q has unbalanced quotes: %w", line, err)
	}
	return fields[0], fields[len(fields)-1], nil
}
