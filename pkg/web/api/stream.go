package api

import (
	"errors"
	"log/slog"
	"net"
	"net/http"

	"github.com/seq62/seq62/pkg/contract"
)

// sendStream sends a file whose size is not known. It returns an error only if nothing
// was sent. After that it breaks the connection, so that a part cannot pass for the whole.
func (f *file) sendStream(w http.ResponseWriter, r *http.Request) error {
	out := &streamWriter{file: f, reply: w}
	err := f.stream(out)
	if out.started && r.Method == http.MethodHead { // the server may refuse the body
		return nil
	} else if err != nil && out.started {
		slog.ErrorContext(r.Context(), "a download stopped part-way", "request_id", r.Header.Get(contract.RequestIDHeader), "error", withoutAddress(err))
		panic(http.ErrAbortHandler)
	}
	return err
}

// withoutAddress drops the caller's address from a network error, since no log may hold it.
func withoutAddress(err error) error {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Err
	}
	return err
}

// streamWriter sends the header with the first write.
type streamWriter struct {
	file    *file
	reply   http.ResponseWriter
	started bool
}

func (s *streamWriter) Write(data []byte) (int, error) {
	if !s.started {
		s.started = true
		s.file.describe(s.reply.Header())
		sendHeader(s.reply, http.StatusOK, s.file.contentType)
	}
	return s.reply.Write(data)
}
