package web

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"howdah/rpc"
)

const maxPageSize = 10_000

// A pager says which part of a list is shown.
type pager struct {
	Page  int `json:"page"` // from 1
	Pages int `json:"pages"`
	Size  int `json:"size"`
	Total int `json:"total"`
	url   url.URL
}

// paged returns the part of a list that a request asks for with page and size.
func paged[T any](r request, all []T, size int) ([]T, pager, error) {
	p := pager{Total: len(all), url: *r.URL}
	var pageErr, sizeErr error
	p.Page, pageErr = strconv.Atoi(cmp.Or(r.FormValue("page"), "1"))
	p.Size, sizeErr = strconv.Atoi(cmp.Or(r.FormValue("size"), strconv.Itoa(size)))
	if pageErr != nil || sizeErr != nil || p.Page < 1 || p.Size < 1 || p.Size > maxPageSize {
		return nil, p, rpc.Errorf(rpc.Refused, "page is a number from 1, and size is one from 1 to %d", maxPageSize)
	}
	p.Pages = max((p.Total+p.Size-1)/p.Size, 1)
	p.Page = min(p.Page, p.Pages+1)
	return all[p.before():p.Last()], p, nil
}

func (p pager) before() int { return min((p.Page-1)*p.Size, p.Total) }

// First and Last count the items that are shown, from 1.
func (p pager) First() int { return min(p.before()+1, p.Total) }
func (p pager) Last() int  { return min(p.Page*p.Size, p.Total) }

// Step returns the address of the page so many further on, or "" if there is none.
func (p pager) Step(pages int) string {
	if p.Page+pages < 1 || p.Page+pages > p.Pages {
		return ""
	}
	query := p.url.Query()
	query.Set("page", strconv.Itoa(p.Page+pages))
	return p.url.Path + "?" + query.Encode()
}

// A search is words that must all be found, in any case.
type search []string

func (r request) search() search { return strings.Fields(strings.ToLower(r.FormValue("q"))) }

func (s search) finds(fields ...string) bool {
	if len(s) == 0 {
		return true
	}
	text := strings.ToLower(strings.Join(fields, " "))
	for _, word := range s {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// choice returns a parameter that is one of a few words, or is left out.
func (r request) choice(name string, words ...string) (string, error) {
	chosen := r.FormValue(name)
	for _, word := range words {
		if strings.EqualFold(word, chosen) {
			return word, nil
		}
	}
	if chosen != "" {
		return "", rpc.Errorf(rpc.Refused, "%s is one of %s, and not %q", name, strings.Join(words, ", "), chosen)
	}
	return "", nil
}

// converted maps a list to one that JSON writes as [] if it is empty.
func converted[From, To any](all []From, convert func(From) To) []To {
	list := make([]To, len(all))
	for i, item := range all {
		list[i] = convert(item)
	}
	return list
}
