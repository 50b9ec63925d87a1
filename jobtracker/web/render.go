package web

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"howdah/rpc"
	"howdah/rpc/httpport"
)

//go:embed static templates
var files embed.FS

func serveStatic(w http.ResponseWriter, r *http.Request, _ rpc.Peer) {
	http.ServeFileFS(w, r, files, "static/"+path.Base(r.PathValue("file")))
}

// parseTemplates returns each page's, by name, within the frame that all share.
func parseTemplates() map[string]*template.Template {
	shared := template.Must(template.New("frame.html").Funcs(formats).ParseFS(files, "templates/shared/*.html"))
	names, _ := fs.Glob(files, "templates/*.html") // the pattern is sound
	pages := map[string]*template.Template{}
	for _, name := range names {
		pages[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
	}
	return pages
}

// A frame is what surrounds a page's view.
type frame struct {
	Page, Server, User string
	JSON               string // the address of the same data
	View               view
}

// A problem is the view of an error.
type problem struct {
	Error  string `json:"error"`
	Status int    `json:"-"`
}

func (p problem) Live() bool { return p.Status == http.StatusServiceUnavailable }

func (p problem) Title() string { return http.StatusText(p.Status) }

func problemOf(err error) problem {
	status := http.StatusServiceUnavailable
	switch code := rpc.CodeOf(err); {
	case rpc.IsDenied(err):
		status = http.StatusForbidden
	case code == rpc.Refused:
		status = http.StatusBadRequest
	case code == rpc.NotFound:
		status = http.StatusNotFound
	}
	return problem{err.Error(), status}
}

func (p *Pages) page(pattern, name string, build builder) httpport.Route {
	return httpport.Route{Pattern: pattern, Refuse: p.askToLogIn, Serve: func(w http.ResponseWriter, r *http.Request, user rpc.Peer) {
		f, status := frame{Page: name, User: user.Name, JSON: "/api" + r.URL.RequestURI()}, http.StatusOK
		if r.URL.Path == "/" {
			f.JSON = "/api/cluster" + r.URL.RequestURI()[1:]
		}
		var err error
		if f.View, err = p.build(build, r, user); err != nil {
			trouble := problemOf(err)
			f.Page, f.View, status = "problem", trouble, trouble.Status
		}
		p.writePage(w, status, f)
	}}
}

// askToLogIn is also what a browser that is logged in first gets, as it cannot send
// its proof unasked. The page's script then fetches the same address with it.
func (p *Pages) askToLogIn(w http.ResponseWriter, _ *http.Request, why error) {
	refusal := problem{Status: http.StatusUnauthorized}
	if !errors.Is(why, httpport.ErrAnonymous) {
		refusal.Error = why.Error()
	}
	p.writePage(w, refusal.Status, frame{Page: "login", View: refusal})
}

func (p *Pages) writePage(w http.ResponseWriter, status int, f frame) {
	f.Server = p.Self.Name
	var page bytes.Buffer
	if err := p.templates[f.Page].Execute(&page, f); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // the caller may have gone
}

func (p *Pages) api(pattern string, build builder) httpport.Route {
	return httpport.Route{
		Pattern: pattern,
		Serve: func(w http.ResponseWriter, r *http.Request, user rpc.Peer) {
			if shown, err := p.build(build, r, user); err != nil {
				trouble := problemOf(err)
				writeJSON(w, trouble.Status, trouble)
			} else {
				writeJSON(w, http.StatusOK, shown)
			}
		},
		Refuse: func(w http.ResponseWriter, r *http.Request, why error) {
			if strings.Contains(r.Header.Get("Accept"), "text/html") {
				p.askToLogIn(w, r, why)
			} else {
				writeJSON(w, http.StatusUnauthorized, problem{Error: why.Error()})
			}
		},
	}
}

func writeJSON(w http.ResponseWriter, status int, shown view) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(shown) // the caller may have gone
}
