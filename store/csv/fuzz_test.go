package csv_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"howdah/store/csv"
)

type fuzzedRow struct {
	Name  string
	Count int
	Ratio float64
	Sure  bool
}

func rowsOf(text string) (rows []fuzzedRow, err error) {
	r := csv.NewReader[fuzzedRow](strings.NewReader(text), "in.csv", csv.Options{MaxRecord: 1 << 16})
	for row, ok := r.Next(); ok; row, ok = r.Next() {
		rows = append(rows, row)
	}
	return rows, r.Err()
}

func FuzzRowsThatAreReadSurviveBeingWritten(f *testing.F) {
	f.Add("\ufeffName,Count,Ratio,Sure\r\n\"a,\"\"b\n\",1,2.5,true\r\n\r\n,-3,1e9,false")
	f.Add("Sure;Name\n\"open")
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := rowsOf(text)
		var written bytes.Buffer
		w := csv.NewWriter[fuzzedRow](&written)
		var err error
		for _, row := range rows {
			if strings.Contains(row.Name, "\r\n") {
				t.Skip("CRLF is read as LF")
			}
			err = errors.Join(err, w.Write(row))
		}
		if err = errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
		if again, err := rowsOf(written.String()); err != nil || fmt.Sprint(again) != fmt.Sprint(rows) {
			t.Fatalf("%v became %q, and then %v, %v", rows, written.String(), again, err)
		}
	})
}
