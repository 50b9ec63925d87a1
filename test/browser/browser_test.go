//go:build browser

package browser

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "keep a picture of each page, light and dark, in this `directory`")

// A browser is one tab. It agrees to every question, and fails the test if a script
// throws, or a page breaks its content security policy.
type browser struct {
	t   *testing.T
	tab context.Context
}

func startBrowser(t *testing.T) *browser {
	path, err := exec.LookPath("chromium")
	must(t, err)
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(path), chromedp.WindowSize(1280, 800), chromedp.WSURLReadTimeout(patience)}
	for _, name := range []string{
		"headless", "hide-scrollbars", "disable-gpu", "disable-quic", "disable-dev-shm-usage", "no-first-run",
		"disable-background-networking", "disable-component-update", "disable-sync",
	} {
		options = append(options, chromedp.Flag(name, true))
	}
	options = append(options, chromedp.Flag("no-sandbox", os.Geteuid() == 0), // as root, it starts no other way
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	process, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(process)
	t.Cleanup(closeTab)
	must(t, chromedp.Do(tab))
	b := &browser{t, tab}
	on(b, page.JavascriptDialogOpening, func(dialog page.EventJavascriptDialogOpening) {
		if dialog.Type != page.DialogTypeConfirm {
			t.Errorf("the page said %q", dialog.Message)
		}
		_, _ = chromedp.Call(tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true}) // or else a wait fails
	})
	on(b, runtime.ExceptionThrown, func(thrown runtime.EventExceptionThrown) {
		t.Errorf("a script threw: %s", thrown.ExceptionDetails.Exception.Description)
	})
	on(b, log.EntryAdded, func(added log.EventEntryAdded) {
		if added.Entry.Source == log.EntrySourceSecurity {
			t.Error(added.Entry.Text)
		}
	})
	return b
}

// on handles a kind of event until the tab is closed.
func on[E any](b *browser, kind cdp.Event[E], handle func(E)) {
	events := chromedp.Events(b.tab, kind)
	go func() {
		for event, err := range events {
			if err != nil {
				return
			}
			handle(event)
		}
	}()
}

func do[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	must(b.t, err)
	return result
}

func (b *browser) evaluate(format string, args ...any) string {
	b.t.Helper()
	return do(b, chromedp.Evaluate[string]("String("+fmt.Sprintf(format, args...)+")"))
}

func (b *browser) open(address string) {
	b.t.Helper()
	do(b, chromedp.Navigate("about:blank"))
	do(b, chromedp.Navigate(address))
}

// sees waits until an element shows some text.
func (b *browser) sees(selector, text string) {
	b.t.Helper()
	eventually(b.t, fmt.Sprintf("%s shows %q", selector, text), func() (string, bool) {
		shown := b.evaluate("[...document.querySelectorAll(%q)].map(e => e.innerText)", ".ready "+selector)
		return b.evaluate("document.body.innerText"), strings.Contains(shown, text)
	})
}

// click finds and clicks in one step, as a live page may be redrawn between two.
func (b *browser) click(selector string) {
	b.t.Helper()
	b.evaluate("document.querySelector(%q).click()", selector)
}

// enter fills in a field, and submits its form.
func (b *browser) enter(name, value string) {
	b.t.Helper()
	b.evaluate("(field => { field.value = %q; field.form.requestSubmit() })(document.getElementsByName(%q)[0])", value, name)
}

func (b *browser) photograph(name string) {
	b.t.Helper()
	if *screenshots == "" {
		return
	}
	must(b.t, os.MkdirAll(*screenshots, 0o755))
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		must(b.t, err)
		picture := do(b, chromedp.FullScreenshot(100))
		must(b.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), picture, 0o644))
	}
}
