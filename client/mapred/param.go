package mapred

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"howdah/client/mapred/internal/wire"
	"howdah/conf"
)

// A Param carries a value to a job's tasks, from its driver or from -D NAME=VALUE.
// There, a string is itself, a time.Duration is as in "90s", a type with
// UnmarshalText is its text, and any other is JSON, so fields must be exported.
type Param[T any] struct {
	name     string
	fallback T
	last     atomic.Pointer[paramValue[T]]
}

type paramValue[T any] struct {
	in    *conf.Config
	value T
}

// A Setting is a value for a [Param], to be given to [Driver.Run].
type Setting struct {
	name, text string
	err        error
}

// paramChecks has each Param's name, and a way to refuse its value before any task starts.
var paramChecks sync.Map

// NewParam declares a parameter, and its default. Call it at package level.
func NewParam[T any](name string, fallback T) *Param[T] {
	p := &Param[T]{name: name, fallback: fallback}
	paramChecks.Store(name, func(text string) error {
		_, err := p.parse(text)
		return err
	})
	return p
}

func checkParams(settings map[string]string) error {
	for name, text := range settings {
		if check, ok := paramChecks.Load(name); ok {
			if err := check.(func(string) error)(text); err != nil {
				return err
			}
		}
	}
	return nil
}

// Get returns the value, which must not be changed. It is quick enough for each record.
func (p *Param[T]) Get(in Scope) T {
	c := in.scope().conf
	if last := p.last.Load(); last != nil && last.in == c {
		return last.value
	}
	value := p.fallback
	if text, isSet := c.Values()[p.name]; isSet {
		value = planned(p.parse(text))
	}
	p.last.Store(&paramValue[T]{c, value})
	return value
}

// Set returns the Setting that gives the parameter a value, which beats that of -D.
func (p *Param[T]) Set(value T) Setting {
	s := Setting{name: p.name}
	if d, ok := any(value).(time.Duration); ok {
		s.text = d.String()
		return s
	}
	if v := reflect.ValueOf(&value).Elem(); v.Kind() == reflect.String {
		s.text = v.String()
		return s
	}
	encoded, err := json.Marshal(&value)
	if s.text = string(encoded); err == nil && isText[T]() {
		err = json.Unmarshal(encoded, &s.text)
	}
	if wire.HidesFields[T]() {
		err = fmt.Errorf("a %T travels as JSON, which would leave out its unexported fields; export them", value)
	}
	if err != nil {
		s.err = fmt.Errorf("cannot set %s: %w", p.name, err)
	}
	return s
}

func (p *Param[T]) parse(text string) (value T, err error) {
	switch v := reflect.ValueOf(&value).Elem(); {
	case v.Type() == reflect.TypeFor[time.Duration]():
		var d time.Duration
		d, err = time.ParseDuration(text)
		v.SetInt(int64(d))
	case v.Kind() == reflect.String:
		v.SetString(text)
	case isText[T]():
		if v.Kind() == reflect.Pointer {
			v.Set(reflect.New(v.Type().Elem()))
		} else {
			v = v.Addr()
		}
		target, _ := reflect.TypeAssert[encoding.TextUnmarshaler](v)
		err = target.UnmarshalText([]byte(text))
	default:
		err = json.Unmarshal([]byte(text), &value)
	}
	if err != nil {
		err = fmt.Errorf("%s is %.80q, which is no %v: %w", p.name, text, reflect.TypeFor[T](), err)
	}
	return value, err
}

func isText[T any]() bool {
	unmarshaler := reflect.TypeFor[encoding.TextUnmarshaler]()
	return reflect.TypeFor[T]().Implements(unmarshaler) || reflect.TypeFor[*T]().Implements(unmarshaler)
}
