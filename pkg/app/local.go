package app

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/seq62/seq62/pkg/app/formats"
	"github.com/seq62/seq62/pkg/click"
	"github.com/seq62/seq62/pkg/link/resident"
	"github.com/seq62/seq62/pkg/sequence"
	"github.com/seq62/seq62/pkg/store"
	"github.com/seq62/seq62/pkg/store/guard"
	"github.com/seq62/seq62/pkg/store/home"
	"github.com/seq62/seq62/pkg/web/redirect"
)

// Local is the whole product in one process.
type Local struct {
	callers   http.Handler
	visitors  *redirect.Handler
	visits    http.Handler // visitors, behind the meter if there is one
	sequences *sequence.Service
	counter   *click.Service
	clicks    *click.Buffer
	store     store.Store
	guard     *guard.Store    // nil on a store that no other process can change
	links     *resident.Links // nil on a store that others can
}

// NewLocal puts the local server together. Close it before its store.
func NewLocal(config Config) *Local {
	config = config.withDefaults()
	config.mayScan = true
	var guarded *guard.Store
	if !config.Store.Abilities().OneProcess {
		guarded = guard.New(config.Store, config.Now)
		config.Store = guarded
	}
	gate := home.NewGate(config.Store, config.Now)
	config.Store = gate.ForCallers()
	var visitors *redirect.Handler
	if config.Store.Abilities().Watch == nil { // or else the store itself tells the cache
		config.linkChanged = func() { visitors.Forget() }
	}
	config.domainsChanged = func() { visitors.ForgetDomains() }
	counter := click.New(gate, config.Now)
	clicks := counter.StartBuffer()
	var forVisitors store.Store = gate
	var links *resident.Links
	if abilities := gate.Abilities(); abilities.Watch != nil && abilities.ScanPrefix != nil {
		links = resident.Default.Keep(gate)
		forVisitors = links
	}
	visitors = redirect.New(redirect.Config{
		Store: forVisitors, BaseURL: config.Settings.BaseURL, RootURL: config.Settings.RootURL,
		NotFoundURL: config.Settings.NotFoundURL, OriginToken: config.Settings.OriginToken, Now: config.Now,
		Clicks: clicks, CountryHeader: config.Settings.CountryHeader,
	})
	l := &Local{visitors: visitors, visits: visitors, sequences: sequence.New(config.Store, config.Now), counter: counter, clicks: clicks, store: gate, guard: guarded, links: links}
	l.callers = forCallers(config, counter, l.sequences)
	if config.Meter != nil {
		l.visits = config.Meter.Visitors(visitors)
	}
	return l
}

// ServeHTTP does what API Gateway's routes do in the stack.
func (l *Local) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if isForCallers(r.URL.Path) {
		l.callers.ServeHTTP(w, r)
	} else {
		l.visits.ServeHTTP(w, r)
	}
}

// Close stores what is still held in memory.
func (l *Local) Close(ctx context.Context) error { return l.clicks.Close(ctx) }

const shutdownTimeout = requestTimeout + 5*time.Second

// Server is localhttp.Server, which the API function must not link.
type Server interface {
	Serve(ctx context.Context, handler http.Handler, toFinish time.Duration) error
}

// Serve answers requests until ctx ends, lets those under way finish, and closes l.
func (l *Local) Serve(ctx context.Context, server Server) error {
	defer l.startBackground(ctx)()
	err := server.Serve(ctx, l, shutdownTimeout)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	return errors.Join(err, l.Close(ctx))
}

// startBackground runs the fills and the other work between requests, until stop is called.
func (l *Local) startBackground(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var work sync.WaitGroup
	work.Go(func() { formats.Plan.FillAll(ctx, l.store) })
	if l.links != nil {
		work.Go(func() { l.links.Run(ctx) })
	}
	if l.guard != nil {
		work.Go(func() { l.guard.Watch(ctx, l.visitors.Forget) })
	}
	return func() {
		cancel()
		work.Wait()
	}
}
