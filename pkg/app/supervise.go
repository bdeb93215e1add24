package app

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/seq62/seq62/pkg/base62"
	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/pkg/web"
	"github.com/seq62/seq62/pkg/web/api"
)

// supervise gives each request an id, a deadline and one line in the log. The line
// names the route, never the path or query: those can hold a private code or a key.
func supervise(meter Meter, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, id := time.Now(), requestID(r)
		w.Header().Set(contract.RequestIDHeader, id)
		r, cancel := withTimeout(r)
		defer cancel()
		answer := &web.StatusWriter{ResponseWriter: w, Status: http.StatusOK}
		defer func() {
			cause := recover()
			aborted := cause == http.ErrAbortHandler //nolint:errorlint // net/http compares it in the same way
			if cause != nil && !aborted {
				api.WriteProblem(answer, r, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			}
			if meter != nil {
				meter.Request(r.Pattern, answer.Status, time.Since(began))
			}
			slog.LogAttrs(r.Context(), slog.LevelInfo, "request", slog.String("request_id", id), slog.String("route", r.Pattern),
				slog.Int("status", answer.Status), slog.Int64("ms", time.Since(began).Milliseconds()))
			if aborted {
				panic(cause) // the server then breaks the connection
			}
		}()
		next.ServeHTTP(answer, r)
	})
}

// requestID keeps the id that a gateway or proxy gave, if it is a plain one.
func requestID(r *http.Request) string {
	id := r.Header.Get(contract.RequestIDHeader)
	if id == "" || len(id) > contract.MaxNameLength || strings.Trim(id, base62.Digits+"-_=+/") != "" {
		id = strconv.FormatUint(rand.Uint64(), 36)
		r.Header.Set(contract.RequestIDHeader, id)
	}
	return id
}
