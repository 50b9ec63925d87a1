package httpport

import (
	"fmt"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"howdah/rpc"
)

// Monitoring returns the routes that every daemon has. Load balancers and
// supervisors hold no certificate, so ready's error is told to anybody.
func Monitoring(ready func() error, sources ...prometheus.Collector) []Route {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(sources...)
	metrics := promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return []Route{
		{Pattern: "GET /healthz", Open: true, Serve: probe(func() error { return nil })},
		{Pattern: "GET /readyz", Open: true, Serve: probe(ready)},
		{Pattern: "GET /metrics", Serve: func(w http.ResponseWriter, r *http.Request, _ rpc.Peer) { metrics.ServeHTTP(w, r) }},
	}
}

func probe(check func() error) func(http.ResponseWriter, *http.Request, rpc.Peer) {
	return func(w http.ResponseWriter, _ *http.Request, _ rpc.Peer) {
		if err := check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		} else {
			fmt.Fprintln(w, "ok")
		}
	}
}

// A Meter reads a daemon's state at each scrape, so that nothing on a job's path
// has to keep gauges up to date.
type Meter func(Readings)

// Describe promises no metric, as they may come and go.
func (Meter) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (m Meter) Collect(to chan<- prometheus.Metric) { m(to) }

// Readings takes what a Meter reads. Names get the prefix howdah_.
type Readings chan<- prometheus.Metric

// Labels tell apart the readings that have one name.
type Labels = prometheus.Labels

// Gauge reports a level.
func (r Readings) Gauge(name, help string, value int64, labels Labels) {
	r.send(prometheus.GaugeValue, name, help, value, labels)
}

// Flag reports a condition as 1 or 0.
func (r Readings) Flag(name, help string, holds bool, labels Labels) {
	var value int64
	if holds {
		value = 1
	}
	r.Gauge(name, help, value, labels)
}

// Counter reports a total.
func (r Readings) Counter(name, help string, value int64, labels Labels) {
	r.send(prometheus.CounterValue, name, help, value, labels)
}

func (r Readings) send(kind prometheus.ValueType, name, help string, value int64, labels Labels) {
	description := prometheus.NewDesc("howdah_"+name, help, nil, labels)
	metric, err := prometheus.NewConstMetric(description, kind, float64(value))
	if err != nil {
		metric = prometheus.NewInvalidMetric(description, err)
	}
	r <- metric
}
