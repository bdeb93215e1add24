// Package test holds the tests of the whole system.
package test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/seq62/seq62/"

// layers lists the packages of pkg from the top down. A name stands for that package
// and those under it, unless a longer name fits. A package may import those of lower
// layers, and those beside it only where the layer says so.
var layers = []struct {
	name     string
	sideways bool
	folders  []string
	banned   []string // what the layer must not know about
}{
	{"wiring", true, []string{"app", "cli"}, nil},
	{"edges", true, []string{"web", "client", "linkfile", "numberfile", "tablefile"}, []string{"go.etcd.io/", "github.com/cockroachdb/", "github.com/aws/aws-sdk-go-v2"}},
	{"service", false, []string{"service"}, []string{"net/http", "github.com/aws/", "github.com/cockroachdb/", "go.etcd.io/"}},
	{"features", false, []string{"access", "click", "link", "sequence"}, []string{"net/http", "github.com/aws/", "github.com/cockroachdb/", "go.etcd.io/"}},
	{"home", false, []string{"store/home", "store/activity"}, []string{"net/http", "github.com/aws/", "github.com/cockroachdb/", "go.etcd.io/"}},
	{"keys", false, []string{"store/itemkey"}, []string{"net/http", "github.com/aws/", "github.com/cockroachdb/", "go.etcd.io/"}},
	{"storage", false, []string{"store"}, nil},
	{"pictures", false, []string{"link/qr"}, []string{"net/http", "github.com/aws/", "github.com/cockroachdb/", "go.etcd.io/"}},
	{"pure", true, []string{"base62", "contract", "record", "sequence/numfmt", "sequence/period", "sheet", "store/recent"}, []string{"net/http", "github.com/", "go.etcd.io/"}},
}

// goList runs go list at the top of the repository and returns its lines.
func goList(t *testing.T, args ...string) []string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	cmd.Dir = ".."
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list %v: %v", args, err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

// layerOf returns the longest name in layers that fits the package, and its layer or -1.
func layerOf(path string) (folder string, layer int) {
	layer = -1
	for i := range layers {
		for _, name := range layers[i].folders {
			if len(name) > len(folder) && strings.HasPrefix(path+"/", module+"pkg/"+name+"/") {
				folder, layer = name, i
			}
		}
	}
	return folder, layer
}

func hasAnyPrefix(path string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
}

func TestImportsPointDownTheLayers(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./pkg/...") {
		imports := strings.Fields(line)
		from := imports[0]
		folder, layer := layerOf(from)
		if layer < 0 {
			t.Errorf("%s is in no layer: add it to this test and to docs/architecture.md", from)
			continue
		}
		for _, to := range imports[1:] {
			toFolder, toLayer := layerOf(to)
			allowed := !hasAnyPrefix(to, layers[layer].banned...)
			if strings.HasPrefix(to, module) {
				allowed = toFolder == folder || toLayer > layer || toLayer == layer && layers[layer].sideways ||
					strings.HasSuffix(from, "test") && strings.HasPrefix(to, module+"test/")
			}
			if !allowed {
				t.Errorf("%s, of the %s layer, imports %s", from, layers[layer].name, to)
			}
		}
	}
}

func TestEdgesReachTheFeaturesOnlyThroughTheService(t *testing.T) {
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./pkg/web/api", "./pkg/web/console", "./pkg/web/yourls", "./pkg/linkfile") {
		imports := strings.Fields(line)
		for _, to := range imports[1:] {
			folder, _ := layerOf(to)
			if slices.Contains([]string{"access", "click", "link", "sequence", "store", "store/itemkey", "client"}, folder) {
				t.Errorf("%s imports %s", imports[0], to)
			}
		}
	}
}

func TestProgramsLinkOnlyWhatTheyNeed(t *testing.T) {
	const cdk, bbolt, pebble, huma = "github.com/aws/aws-cdk-go", "go.etcd.io/bbolt", "github.com/cockroachdb/", "github.com/danielgtaylor/huma"
	for pattern, banned := range map[string][]string{
		"./cmd/...":       {cdk},
		"./pkg/...":       {cdk},
		"./functions/...": {cdk, bbolt, pebble, "github.com/prometheus/", "github.com/valyala/fasthttp"},
		"./pkg/client":    {"github.com/aws/", bbolt, pebble, huma, module + "pkg/store"},
		"./functions/redirect/...": {
			huma, "github.com/nlnwa/whatwg-url", "html/template", module + "pkg/sequence", module + "pkg/access", "time/tzdata",
		},
	} {
		for _, dependency := range goList(t, "-deps", "-tags", "lambda.norpc", pattern) {
			if hasAnyPrefix(dependency, banned...) {
				t.Errorf("%s depends on %s", pattern, dependency)
			}
		}
	}
}
