// Package redirect answers visitors: short links, their previews, and the few
// files that browsers and crawlers ask of any site.
package redirect

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/seq62/seq62/pkg/click"
	"github.com/seq62/seq62/pkg/click/agent"
	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/pkg/link/password"
	"github.com/seq62/seq62/pkg/link/stored"
	"github.com/seq62/seq62/pkg/store"
)

// OriginHeader is where CloudFront sends Config.OriginToken.
const OriginHeader = "X-Seq62-Origin"

// Config is what a Handler is made from. Only Store is needed.
type Config struct {
	Store       store.Store
	Clicks      click.Sink
	BaseURL     string // what short links start with, without a final slash
	RootURL     string // where / leads, if anywhere
	NotFoundURL string // where unknown codes lead, if anywhere
	// OriginToken is the value of OriginHeader beside which a visitor's country and host are believed.
	OriginToken string
	// StackDomains are hosts that never get the default domain's links. Until one is added, it has none.
	StackDomains []string
	// CountryHeader names a proxy's header that is believed instead.
	CountryHeader string
	Now           func() time.Time
}

// Handler serves every path that is not the API's or the console's.
type Handler struct {
	config    Config
	links     *stored.Resolver
	domains   *stored.Domains
	passwords *password.Guard
	agents    agent.Memory
	iconPath  string // without a host, so that no domain's page names another
	// notFoundBody is rendered once, since scanners ask for it more than for any link.
	notFoundBody string
}

// New returns the handler. It makes no call to the store.
func New(config Config) *Handler {
	if config.Now == nil {
		config.Now = time.Now
	}
	config.CountryHeader = http.CanonicalHeaderKey(config.CountryHeader)
	h := &Handler{config: config, links: stored.NewResolver(config.Store), domains: stored.NewDomains(config.Store, config.BaseURL)}
	h.domains.Expect(config.StackDomains)
	h.passwords = password.NewGuard(config.Store)
	if base, err := url.Parse(config.BaseURL); err == nil {
		h.iconPath = base.EscapedPath() + "/favicon.ico"
	}
	h.notFoundBody = h.render(notFoundPage)
	return h
}

// Forget drops the links held in memory, so that an edit in this process shows at once.
func (h *Handler) Forget() { h.links.Forget() }

// noStore is shared by all replies, which never change a header's values in place.
var noStore = []string{"no-store"}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header()["Cache-Control"] = noStore
	if err := h.serveLink(w, r); err != nil {
		if !errors.Is(r.Context().Err(), context.Canceled) { // do not log a visitor who was cut off
			slog.ErrorContext(r.Context(), "a visitor was turned away", "error", err)
		}
		w.Header().Set("Retry-After", "2")
		h.show(w, unavailablePage)
	}
}

func (h *Handler) serveLink(w http.ResponseWriter, r *http.Request) error {
	now := h.config.Now()
	found, err := h.find(r, now)
	entry := found.Entry
	if err != nil {
		return err
	} else if entry == nil {
		return h.serveSite(w, r)
	}
	v := visitor{
		baseURL: h.config.BaseURL, preview: found.Preview, rest: found.Rest, method: methodOf(r), prefetch: isPrefetch(r),
		userAgent: header(r, "User-Agent"), query: r.URL.RawQuery, traits: contract.Visitor{Country: h.country(r)},
	}
	h.traitsFor(entry.Rules, r, &v)
	a, err := h.settle(w, r, entry, v, now)
	switch {
	case err != nil:
		return err
	case a.location != "":
		sendRedirect(w, entry, a.status, a.location)
		if a.click && h.config.Clicks != nil {
			h.config.Clicks.Add(click.Visit{
				Link: click.Link{Name: entry.LinkName, Private: entry.Private != ""}, At: now, Bot: v.method == head || v.method == options || v.prefetch,
				UserAgent: v.userAgent, Referer: header(r, "Referer"), Country: v.traits.Country,
			})
		}
	case a.page == notFoundPage:
		return h.notFound(w, r)
	default:
		h.show(w, a.page)
	}
	return nil
}

// settle returns the answer, once the store has told what that depends on.
func (h *Handler) settle(w http.ResponseWriter, r *http.Request, entry *stored.Entry, v visitor, now time.Time) (a answer, err error) {
	if a = answerFor(&entry.Link, v, now); a.locked && v.method == post {
		if guess := postedPassword(w, r); guess != "" {
			if v.guess, err = h.passwords.Try(r.Context(), entry.LinkName, entry.PasswordHash, guess, now); err != nil {
				return answer{}, err
			} else if v.guess == password.TooMany {
				w.Header().Set("Retry-After", strconv.Itoa(60-now.Second()))
			}
			a = answerFor(&entry.Link, v, now)
		}
	}
	if a.limited {
		if left, err := h.links.HasUseLeft(r.Context(), entry, a.click); err != nil || left {
			return a, err
		}
		v.usedUp = true
		a = answerFor(&entry.Link, v, now)
	}
	return a, nil
}

func sendRedirect(w http.ResponseWriter, entry *stored.Entry, status int, location string) {
	values := entry.Location[:]
	if location != entry.Target {
		values = []string{location}
	}
	w.Header()["Location"] = values
	w.WriteHeader(status)
}

// header is Header.Get for a name that is already in canonical form.
func header(r *http.Request, name string) string {
	if values := r.Header[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}
