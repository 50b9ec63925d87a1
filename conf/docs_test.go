package conf

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the table of keys in docs/configuration.md")

// declarations returns every key, ordered by name.
func declarations() []Declaration {
	var all []Declaration
	for name, entry := range registry {
		if name == entry.Name {
			all = append(all, entry.Declaration)
		}
	}
	slices.SortFunc(all, func(a, b Declaration) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestSamplesLoad(t *testing.T) {
	c := mustLoad(t, Sources{Dir: "."})
	if jobTrackers, err := c.JobTrackers(); err != nil || len(jobTrackers) != 0 {
		t.Errorf("got JobTrackers %v, %v; want the embedded cluster", jobTrackers, err)
	}
	if taskTrackers, err := c.TaskTrackers(); err != nil || len(taskTrackers) != 1 {
		t.Errorf("got TaskTrackers %v, %v; want one", taskTrackers, err)
	}
}

// This looks inside comments too, since those properties are there to be used.
func TestSamplesSetOnlyDeclaredKeys(t *testing.T) {
	text := readFile(t, "core-site.xml") + readFile(t, "mapred-site.xml")
	properties := regexp.MustCompile(`<name>(.*)</name>\s*<value>(.*)</value>`).FindAllStringSubmatch(text, -1)
	if want := strings.Count(text, "<property>"); len(properties) != want {
		t.Fatalf("found %d of the %d properties", len(properties), want)
	}
	for _, match := range properties {
		name, value := match[1], match[2]
		if registry[name].Name != name {
			t.Errorf("%s is not a key's current name", name)
		}
		mustLoad(t, Sources{Settings: []Setting{{name, value}}})
	}
}

func TestManualListsEveryKey(t *testing.T) {
	const (
		path   = "../docs/configuration.md"
		marker = "<!-- The rest is written by: go test ./conf -update -->\n"
	)
	manual := readFile(t, path)
	prose, _, found := strings.Cut(manual, marker)
	if !found {
		t.Fatalf("%s lacks the line %q", path, marker)
	}
	want := prose + marker + "\n" + keyTable()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if manual != want {
		t.Errorf("%s is out of date; run: go test ./conf -update", path)
	}
}

func keyTable() string {
	code := func(text string) string {
		switch text {
		case "":
			return ""
		case "\t":
			return "a tab"
		}
		return "`" + text + "`"
	}
	var table strings.Builder
	table.WriteString("| Key | Default | Meaning | Hadoop 1 name |\n|---|---|---|---|\n")
	for _, d := range declarations() {
		fmt.Fprintf(&table, "| %s | %s | %s | %s |\n", code(d.Name), code(d.Default), d.Meaning, code(d.OldName))
	}
	return table.String()
}
