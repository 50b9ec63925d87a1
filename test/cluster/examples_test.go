package cluster

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestExamplesAgreeWithPlainComputations(t *testing.T) {
	onBothClusters(t, func(_ *testing.T, s *shell) {
		for _, check := range []func(*shell, *rand.Rand){checkGrep, checkTeraSort, checkJoin, checkSecondarySort, checkPageRank, checkTopPages, checkPi} {
			check(s, rand.New(rand.NewPCG(5, 6)))
		}
	})
}

// example runs one with two reducers, and splits that end within records.
func (s *shell) example(name string, args ...string) *command {
	return s.howdah(append([]string{"jar", "examples", name, "-D", "mapreduce.job.reduces=2", "-D", "mapreduce.job.maps=3"}, args...)...)
}

// linesUnder returns the sorted lines of a directory's files.
func (s *shell) linesUnder(dir string) (lines []string) {
	for _, name := range s.list(dir) {
		lines = slices.AppendSeq(lines, strings.Lines(s.read(dir+"/"+name)))
	}
	slices.Sort(lines)
	return lines
}

func checkGrep(s *shell, random *rand.Rand) {
	var text strings.Builder
	counts := map[string]int{}
	for range 300 {
		code := fmt.Sprint("E", random.IntN(1+random.IntN(30)))
		counts[code]++
		fmt.Fprintf(&text, "e1 (%s)%c", code, " \n"[random.IntN(2)])
	}
	var want string
	for _, code := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		want += fmt.Sprint(counts[code], "\t", code, "\n")
	}
	s.write("log", text.String())
	s.example("grep", "log", "grepped", `E\d+`).succeeds()
	wantEqual(s.t, "grep", []string{strings.Join(s.parts("grepped"), "")}, want)
}

func checkTeraSort(s *shell, _ *rand.Rand) {
	const rows = 500
	multiplier, _ := new(big.Int).SetString("2360ed051fc65da44385df649fccf645", 16)
	increment, state := new(big.Int).SetBytes([]byte("JimGrayRIP     \x01")), new(big.Int)
	var records []string
	var checksum uint64
	for row := range rows {
		state.Mod(state.Add(state.Mul(state, multiplier), increment), new(big.Int).Lsh(big.NewInt(1), 128))
		record := fmt.Sprintf("%s\x00\x11%032X\x88\x99\xaa\xbb", state.FillBytes(make([]byte, 16))[:10], row)
		for _, digit := range fmt.Sprintf("%032X", state)[20:] {
			record += strings.Repeat(string(digit), 4)
		}
		records = append(records, record+"\xcc\xdd\xee\xff")
		checksum += uint64(crc32.ChecksumIEEE([]byte(records[row])))
	}
	s.example("teragen", fmt.Sprint(rows), "tera").succeeds()
	s.example("terasort", "-D", "mapreduce.job.maps=7", "tera", "terasorted").succeeds()
	generated, sorted := strings.Join(s.parts("tera"), ""), strings.Join(s.parts("terasorted"), "")
	if generated != strings.Join(records, "") || sorted != strings.Join(slices.Sorted(slices.Values(records)), "") {
		s.t.Errorf("teragen wrote %.200q, and terasort %.200q", generated, sorted)
	}
	s.example("teravalidate", "terasorted", "valid").succeeds()
	wantEqual(s.t, "teravalidate", s.parts("valid"), fmt.Sprintf("checksum\t%x\nrows\t%d\n", checksum, rows))

	s.write("swapped/a", sorted[100:])
	s.write("swapped/b", sorted[:100])
	s.example("teravalidate", "swapped", "invalid").fails("misorder")
}

func checkJoin(s *shell, random *rand.Rand) {
	users, orders := "id,name,country\n", ""
	countries := []string{"de", "fr"}
	for id := range 10 {
		users += fmt.Sprintf("%d,\"User, %d\",%s\n", id, id, countries[id%2])
	}
	want := map[string][]string{}
	for item := range 100 {
		id := random.IntN(12)
		orders += fmt.Sprintf(`{"user": %d, "item": "i%d"}`+"\n", id, item)
		if dir := "sales/country=" + countries[id%2]; id < 10 {
			want[dir] = append(want[dir], fmt.Sprintf("\"User, %d\",%s,i%d\n", id, countries[id%2], item))
		} else {
			want["orphans"] = append(want["orphans"], fmt.Sprintf(`{"User":%d,"Item":"i%d"}`+"\n", id, item))
		}
	}
	s.write("users.csv", users)
	s.write("orders.jsonl", orders)
	s.example("join", "users.csv", "orders.jsonl", "joined").succeeds()
	wantEqual(s.t, "join", s.list("joined"), "_SUCCESS", "orphans", "sales")
	for dir, lines := range want {
		got := slices.DeleteFunc(s.linesUnder("joined/"+dir), func(line string) bool { return line == "name,country,item\n" })
		wantEqual(s.t, dir, got, slices.Sorted(slices.Values(lines))...)
	}
}

func checkSecondarySort(s *shell, random *rand.Rand) {
	text, readings := "", map[string][]int{}
	for range 100 {
		station, value := fmt.Sprint("s", random.IntN(20)), random.IntN(40)-30
		text, readings[station] = text+fmt.Sprintln(station, value), append(readings[station], value)
	}
	var want []string
	for station, values := range readings {
		slices.SortFunc(values, func(a, b int) int { return b - a })
		want = append(want, station+"\t"+strings.ReplaceAll(fmt.Sprintln(values[:min(len(values), 3)]), " ", ","))
	}
	s.write("readings", text)
	s.example("secondarysort", "readings", "top").succeeds()
	wantEqual(s.t, "secondarysort", s.linesUnder("top"), slices.Sorted(slices.Values(want))...)
}

func checkPageRank(s *shell, random *rand.Rand) {
	const pages, rounds = 12, 3
	text, links := "", make([][]int, pages)
	for i := range 30 { // each page is linked to, and the last two link nowhere
		from := random.IntN(pages - 2)
		text, links[from] = text+fmt.Sprintln(from, i%pages), append(links[from], i%pages)
	}
	ranks := slices.Repeat([]float64{1}, pages)
	for range rounds {
		next := slices.Repeat([]float64{0.15}, pages)
		for from, targets := range links {
			if targets == nil {
				targets = random.Perm(pages)
			}
			for _, to := range targets {
				next[to] += 0.85 * ranks[from] / float64(len(targets))
			}
		}
		ranks = next
	}
	s.write("links", text)
	s.howdah("jar", "examples", "pagerank", "-D", fmt.Sprint("pagerank.rounds=", rounds), "links", "ranks").succeeds()
	lines := s.linesUnder("ranks")
	for _, line := range lines {
		var page int
		var rank float64
		if _, err := fmt.Sscan(line, &page, &rank); err != nil || len(lines) != pages || math.Abs(rank-ranks[page]) > 1e-5 {
			s.t.Fatalf("pagerank gave %q, want %v", lines, ranks)
		}
	}
	wantEqual(s.t, "pages", []int{len(lines)}, pages)
}

func checkTopPages(s *shell, random *rand.Rand) {
	// Sessions are made whole, so none has to be found.
	var log []string
	sessions := map[string]map[string]int{} // by day and country, and then by page
	for user, country := range []string{"de", "de", "fr", "unknown"} {
		at := time.Date(2027, 1, 2, 9, 0, 0, 0, time.FixedZone("", 3600*user))
		for range 12 {
			at = at.Add(31*time.Minute + time.Duration(random.IntN(4))*time.Hour)
			group, pages := at.UTC().Format(time.DateOnly)+","+country, map[string]bool{}
			for hit := range 1 + random.IntN(5) {
				page := fmt.Sprint("/p", random.IntN(6))
				at, pages[page] = at.Add(time.Duration(min(hit, 1))*30*time.Minute), true
				log = append(log, fmt.Sprintf("::1 - u%d [%s] \"GET %s?q HTTP/1.1\" 200 5\n", user, at.Format("02/Jan/2006:15:04:05 -0700"), page))
			}
			if sessions[group] == nil {
				sessions[group] = map[string]int{}
			}
			for page := range pages {
				sessions[group][page]++
			}
		}
	}
	want := map[string][]string{}
	for group, counts := range sessions {
		ranked := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
		for _, page := range ranked[:min(len(ranked), 3)] {
			dir := "day=" + group[:len(time.DateOnly)]
			want[dir] = append(want[dir], fmt.Sprintf("%s,%s,%d\n", group, page, counts[page]))
		}
	}
	random.Shuffle(len(log), func(i, j int) { log[i], log[j] = log[j], log[i] })
	s.write("accounts.csv", "name,country\nu0,de\nu1,de\nu2,fr\nu9,it\n")
	s.write("access.log", strings.Join(log[9:], "")+"not a hit\n\n")
	s.write("older.log", "\ufeff"+strings.ReplaceAll(strings.Join(log[:9], ""), "\n", "\r\n"))
	s.example("toppages", "-D", "toppages.count=3", "-D", "howdah.map.skip.records=1", "accounts.csv", "access.log", "older.log", "pages").succeeds()
	wantAll(s.t, strings.Join(s.linesUnder("pages/_skipped/1-toppages-sessions"), ""), `"record":"not a hit"`)
	wantEqual(s.t, "toppages", s.list("pages")[2:], slices.Sorted(maps.Keys(want))...)
	for dir, lines := range want {
		got := slices.DeleteFunc(s.linesUnder("pages/"+dir), func(line string) bool { return strings.HasPrefix(line, "day,") })
		wantEqual(s.t, dir, got, slices.Sorted(slices.Values(lines))...)
	}
}

func checkPi(s *shell, _ *rand.Rand) {
	var estimate float64
	_, err := fmt.Sscanf(s.example("pi", "2", "20000").succeeds(), "Estimated value of Pi is %g", &estimate)
	if err != nil || math.Abs(estimate-math.Pi) > 0.002 {
		s.t.Errorf("pi is %v (%v)", estimate, err)
	}
}
