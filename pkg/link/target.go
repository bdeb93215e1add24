package link

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	urlerrors "github.com/nlnwa/whatwg-url/errors"
	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/seq62/seq62/pkg/contract"
	"github.com/seq62/seq62/pkg/contract/apperr"
	"github.com/seq62/seq62/pkg/link/stored"
)

// maxHostSize is well above the longest name in the DNS, however it is spelt.
// Converting a host to ASCII takes quadratic time, so a longer one is not tried.
const maxHostSize = 1024

var (
	errNoTarget   = apperr.BadValue("url", "the URL is missing; give the address that the link leads to")
	errNotURL     = apperr.BadValue("url", "the URL is not a web address; give one like https://example.com/page")
	errScheme     = apperr.BadValue("url", "the URL must start with http://, https://, mailto:, tel: or sms:, or with an app's scheme that this server was told to allow")
	errControl    = apperr.BadValue("url", "the URL holds a line break, another control character or bytes that are not UTF-8; remove them")
	errUserinfo   = apperr.BadValue("url", "the URL holds a user name or password, which every visitor would learn; remove it")
	errLongTarget = apperr.BadValue("url", "the URL is longer than %d bytes once it is percent-encoded; give a shorter one", contract.MaxTargetSize)
	errOwnLink    = apperr.BadValue("url", "the URL is one of this service's own short links; give the address that it leads to")

	// otherScheme matches "mailto:x", but not the host and port of "example.com:8443/x".
	otherScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:(\D|$)`)
)

// targets holds the rules for what a link may lead to.
type targets struct {
	parser  whatwg.Parser
	base    *whatwg.Url     // nil if there is no base URL
	domains *stored.Domains // nil for none; whoever checks a target refreshes them first
	schemes []string        // beside http and https
}

func newTargets(baseURL string, appSchemes ...string) targets {
	parser := whatwg.NewParser(whatwg.WithPreParseHostFunc(func(_ *whatwg.Url, host string) string {
		if len(host) > maxHostSize {
			return "<too long>" // which no host may be
		}
		return host
	}))
	base, _ := parser.Parse(baseURL) // the settings have checked it
	return targets{parser: parser, base: base, schemes: slices.DeleteFunc(append([]string{"mailto", "tel", "sms"}, appSchemes...), isWeb)}
}

func isWeb(scheme string) bool {
	return strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")
}

// check returns the target as a browser would request it, or why it is refused.
func (t targets) check(text string) (string, error) {
	switch text = trimUnseen(text); {
	case text == "":
		return "", errNoTarget
	case len(text) > 2*contract.MaxTargetSize: // parsing may shorten it a little
		return "", errLongTarget
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return "", errControl
	}
	if scheme, _, found := strings.Cut(text, ":"); found && slices.Contains(t.schemes, strings.ToLower(scheme)) {
		return t.checkForApp(text)
	}
	start, end := cutPlainEnd(text)
	parsed, err := t.parse(start)
	if err == nil {
		err = slipInHost(parsed)
	}
	if err = cmp.Or(slipInText(text), err); err != nil {
		return "", err
	}
	if restOfPath, _, _ := strings.Cut(end, "?"); t.isOwn(parsed, parsed.Pathname()+restOfPath) {
		return "", errOwnLink
	}
	return checkParsed(parsed, parsed.Href(false)+end)
}

// checkParsed makes the last checks, which are the same for every scheme. target is the URL as it would be stored.
func checkParsed(parsed *whatwg.Url, target string) (string, error) {
	switch {
	case parsed.Username() != "" || parsed.Password() != "":
		return "", errUserinfo
	case len(target) > contract.MaxTargetSize:
		return "", errLongTarget
	}
	return target, nil
}

// checkForApp checks a target that a browser hands to another program, such as mailto:ada@example.com.
func (t targets) checkForApp(text string) (string, error) {
	parsed, err := t.parser.Parse(text)
	if err != nil {
		return "", apperr.BadValue("url", "the URL is not valid: %s", urlerrors.Type(err))
	}
	scheme, path, hasQuery := parsed.Scheme(), unescaped(parsed.Pathname()), parsed.Query() != ""
	target := strings.ReplaceAll(parsed.Href(false), " ", "%20") // the standard keeps spaces in such a path
	switch {
	case scheme == "mailto" && (!parsed.OpaquePath() || !strings.Contains(path, "@") && (path != "" || !hasQuery)):
		return "", apperr.BadValue("url", "the URL has no email address right after its colon; give one like mailto:ada@example.com")
	case (scheme == "tel" || scheme == "sms") && !strings.ContainsAny(parsed.Hostname()+path, "0123456789") && (scheme == "tel" || !strings.Contains(text, "body=")):
		return "", apperr.BadValue("url", "the URL has no number; give one like %s:+15550100", scheme)
	}
	return checkParsed(parsed, target)
}

// checkExpired checks where an expired link leads, if anywhere.
func (t targets) checkExpired(text string) (string, error) {
	if trimUnseen(text) == "" {
		return "", nil
	}
	target, err := t.check(text)
	if err != nil {
		return "", apperr.From(err).At("expired_url")
	}
	return target, nil
}

func (t targets) parse(text string) (*whatwg.Url, error) {
	scheme, _, found := strings.Cut(text, ":")
	if found && isWeb(scheme) {
		parsed, err := t.parser.Parse(text)
		if err != nil {
			return nil, apperr.BadValue("url", "the URL is not a valid web address: %s", urlerrors.Type(err))
		}
		return parsed, nil
	}
	if otherScheme.MatchString(text) {
		return nil, errScheme
	}
	parsed, err := t.parser.Parse("https://" + text)
	if err != nil || !startsWithHost(text, parsed) {
		return nil, errNotURL
	}
	return parsed, nil
}

// startsWithHost tells "example.com/page" from a word, a path or a number, each
// of which the parser would take for a host.
func startsWithHost(text string, parsed *whatwg.Url) bool {
	host := parsed.Hostname()
	if parsed.IsIPv4() {
		return strings.HasPrefix(text, host)
	}
	named := host == "localhost" || strings.Contains(strings.Trim(host, "."), ".")
	return (named || parsed.IsIPv6()) && !strings.ContainsAny(text[:1], `/\.`)
}

// isOwn reports whether following the target, with that path, would ask this service for a link.
func (t targets) isOwn(target *whatwg.Url, path string) bool {
	if t.domains != nil && t.domains.Serves(target.Host()) {
		code, _ := stored.ParsePath(unescaped(path))
		return code != ""
	}
	if t.base == nil || target.Port() != t.base.Port() || plainHost(target) != plainHost(t.base) {
		return false
	}
	path, under := strings.CutPrefix(path, strings.TrimSuffix(t.base.Pathname(), "/"))
	code, _ := stored.ParsePath(unescaped(path))
	return under && code != ""
}

// plainHost spells alike the names that a host has: with a final dot, and all those of this machine.
func plainHost(u *whatwg.Url) string {
	host := strings.TrimSuffix(u.Hostname(), ".")
	address, _ := netip.ParseAddr(strings.Trim(host, "[]")) // a name gives the zero address
	if address.Unmap().IsLoopback() || address.IsUnspecified() || strings.HasSuffix(host, ".localhost") {
		return "localhost"
	}
	return host
}

// unescaped undoes percent-encoding, where it is well formed.
func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
