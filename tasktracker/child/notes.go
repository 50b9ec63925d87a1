package child

import (
	"bytes"
	"encoding/json"
	"runtime"
	"runtime/pprof"

	"howdah/conf"
	"howdah/rpc"
	"howdah/store"
)

// note leaves the job's client a file. The attempt's work is good without it.
func (a *attempt) note(name string, content *bytes.Buffer) {
	if err := store.WriteFile(a.files, store.Join(a.plan.NotesDir, name), content); err != nil {
		a.logf("cannot leave %s for the client: %v", name, err)
	}
}

// profile profiles the attempt until stop is called, if the job asks for that.
func (a *attempt) profile() (stop func()) {
	var chosen conf.Ranges
	switch a.Attempt.Task.Kind {
	case rpc.MapTask:
		chosen = conf.ProfiledMaps.Get(a.conf)
	case rpc.ReduceTask:
		chosen = conf.ProfiledReduces.Get(a.conf)
	default:
	}
	if a.plan.NotesDir == "" || !conf.Profile.Get(a.conf) || !chosen.Has(a.Attempt.Task.Index) {
		return func() {}
	}
	var cpu, heap bytes.Buffer
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		a.logf("cannot profile the attempt: %v", err)
		return func() {}
	}
	return func() {
		pprof.StopCPUProfile()
		a.note(a.Attempt.String()+rpc.CPUProfileSuffix, &cpu)
		runtime.GC()                      // the profile is as of the last collection
		_ = pprof.WriteHeapProfile(&heap) // a Buffer cannot fail
		a.note(a.Attempt.String()+rpc.HeapProfileSuffix, &heap)
	}
}

// noteLoad passes on what a reduce that has succeeded put in its Task.Load.
func (a *attempt) noteLoad() {
	if a.plan.NotesDir == "" || a.Load.Records < rpc.LeastNotedLoad {
		return
	}
	a.Load.Reduce = a.Attempt.Task.Index
	encoded, _ := json.Marshal(a.Load) // it has only numbers and strings
	a.note(a.Load.Name(a.Attempt), bytes.NewBuffer(encoded))
}
