package rpc

import (
	"fmt"
	"testing"
)

func TestIDsReadAsHadoops(t *testing.T) {
	job := JobID{Stamp: 202701021200, Number: 7}
	for want, id := range map[string]fmt.Stringer{
		"job_202701021200_0007":                job,
		"task_202701021200_0007_m_000003":      TaskID{job, MapTask, 3},
		"attempt_202701021200_0007_r_000012_1": AttemptID{TaskID{job, ReduceTask, 12}, 1},
	} {
		if id.String() != want {
			t.Errorf("got %s, want %s", id, want)
		}
	}
	if parsed, err := ParseJobID(job.String()); err != nil || parsed != job {
		t.Errorf("%s was parsed as %v, %v", job, parsed, err)
	}
}

func TestParseJobIDRefusesOtherText(t *testing.T) {
	for _, text := range []string{"", "job", "job_1", "job_1_", "job_1_-1", "job_x_1", "job_1_2_3", "task_1_2", "job_1_99999999999"} {
		if id, err := ParseJobID(text); err == nil {
			t.Errorf("%q was parsed as %v", text, id)
		}
	}
}

func TestJobIDsOrderByStampThenNumber(t *testing.T) {
	ordered := []JobID{{1, 2}, {1, MaxJobNumber}, {2, 1}}
	for i, later := range ordered[1:] {
		if earlier := ordered[i]; earlier.Compare(later) >= 0 || later.Compare(earlier) <= 0 {
			t.Errorf("%v does not come before %v", earlier, later)
		}
	}
}

func TestPrioritiesRoundTrip(t *testing.T) {
	for p := VeryLow; p <= VeryHigh; p++ {
		if parsed, err := ParsePriority(p.String()); err != nil || parsed != p {
			t.Errorf("%v was parsed as %v, %v", p, parsed, err)
		}
	}
	if _, err := ParsePriority("URGENT"); err == nil {
		t.Error("URGENT was parsed")
	}
}
