// Package mapred is the API for writing howdah jobs.
//
// A job is a Go program whose main calls [Main] with a [Job], or [Program.Main]
// for more control. `howdah new` writes one, and `howdah jar` runs it.
//
// Go cannot send a function to another machine, so howdah sends the program. It
// runs once beside the user as the driver, which plans the job, and again in each
// task's process, which finds the job by name. Two rules follow:
//
//   - What main does before it calls Main, it does in every process.
//   - Tasks see none of the driver's variables or arguments. Give them a [Param].
//
// Every record, key and value that a job is handed may be kept, and never changes.
// A kept string holds on to the 64 to 128 KiB around it, so use [strings.Clone]
// when keeping many.
//
// The packages below this one hold the formats of files: jsonl, csv, parquet,
// sequence, records, and format for the plain ones and your own. Package
// mapredtest runs a job inside a test.
package mapred
