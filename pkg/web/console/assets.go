package console

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"net/http"
	"path"
	"strconv"
	"sync"
)

//go:embed assets pages
var files embed.FS

var assetTypes = map[string]string{
	".css": "text/css; charset=utf-8",
	".js":  "text/javascript; charset=utf-8",
	".svg": "image/svg+xml",
}

// assetVersion is a hash of all the assets. They share it, so that a script can import another by its name.
var assetVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	entries, _ := files.ReadDir("assets") // it is embedded
	for _, entry := range entries {
		content, _ := files.ReadFile("assets/" + entry.Name())
		sum.Write(content)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

func assetAddress(name string) string { return "assets/" + assetVersion() + "/" + name }

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	content, err := files.ReadFile("assets/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	caching := "public, max-age=31536000, immutable"
	if r.PathValue("version") != assetVersion() { // the page came from an older or newer release
		caching = "no-store"
	}
	w.Header().Set("Cache-Control", caching)
	w.Header().Set("Content-Type", assetTypes[path.Ext(name)])
	w.Header().Set("Content-Length", strconv.Itoa(len(content)))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(content) // an error means that the browser has gone
}
