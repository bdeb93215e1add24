package yourls

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/seq62/seq62/pkg/contract/apperr"
)

var (
	// callbackName admits a function's name or a path to one, and so no script.
	callbackName = sync.OnceValue(func() *regexp.Regexp { // slow to compile, and seldom used
		return regexp.MustCompile(`^[A-Za-z_$][\w$]{0,127}(\.[A-Za-z_$][\w$]{0,127}|\[\d{1,20}\]){0,4}$`)
	})

	errCallback = apperr.BadValue("callback", "jsonp needs a callback that is the name of a function")
)

// output is the form that a request wants its reply in.
type output struct{ format, callback string }

func outputOf(params url.Values) (output, error) {
	out := output{format: cmp.Or(params.Get("format"), "xml"), callback: cmp.Or(params.Get("callback"), params.Get("jsonp"))}
	if out.format == "jsonp" && !callbackName().MatchString(out.callback) {
		return output{format: "json"}, errCallback
	}
	return out, nil
}

// write ignores errors: a result always encodes, and a failed send means that the caller has gone.
func (o output) write(w http.ResponseWriter, answer result) {
	answer.StatusCode = cmp.Or(answer.ErrorCode, http.StatusOK)
	status, contentType, body := answer.StatusCode, "text/plain", []byte(answer.simple) // YOURLS's choice for an unknown format too
	switch o.format {
	case "json":
		contentType = "application/json"
		body, _ = json.Marshal(answer)
	case "jsonp":
		contentType, status = "application/javascript", http.StatusOK // a browser runs no script that comes with an error
		body, _ = json.Marshal(answer)
		body = slices.Concat([]byte(o.callback+"("), body, []byte(")"))
	case "xml":
		contentType = "application/xml"
		body, _ = xml.Marshal(answer)
		body = append([]byte(xml.Header), body...)
	}
	w.Header().Set("Content-Type", contentType+"; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(body))) // older PHP speaks HTTP/1.0, which has no chunks
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
