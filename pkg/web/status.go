package web

import "net/http"

// StatusWriter notes the status of a reply, for a log or a metric. Start it at 200, which needs no call.
type StatusWriter struct {
	http.ResponseWriter
	Status int
}

// WriteHeader implements http.ResponseWriter.
func (w *StatusWriter) WriteHeader(status int) {
	w.Status = status
	w.ResponseWriter.WriteHeader(status)
}
