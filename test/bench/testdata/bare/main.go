// Command bare answers every request with one redirect: the most that a library can do.
package main

import (
	"log"
	"net/http"
	"os"

	"github.com/valyala/fasthttp"
)

func main() {
	library, address, target := os.Args[1], os.Args[2], os.Args[3]
	if library == "fasthttp" {
		log.Fatal(fasthttp.ListenAndServe(address, func(exchange *fasthttp.RequestCtx) {
			exchange.Response.Header.Set("Location", target)
			exchange.SetStatusCode(http.StatusFound)
		}))
	}
	log.Fatal(http.ListenAndServe(address, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", target)
		w.WriteHeader(http.StatusFound)
	})))
}
