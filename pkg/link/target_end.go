package link

import "strings"

// cutPlainEnd splits a web address after the slash that starts its path, if the URL standard
// would leave all the rest as it is. Otherwise the end is "". The library is slow
// for each character: a common URL would take a tenth of the time of a new link.
func cutPlainEnd(text string) (start, end string) {
	scheme, address, _ := strings.Cut(text, "://")
	slash := strings.IndexAny(address, "/?")
	if !isWeb(scheme) || slash < 1 || address[slash] != '/' {
		return text, ""
	}
	path := address[slash:]
	mayClimb := strings.Contains(path, "/.") || strings.Contains(path, "/%2")
	if mayClimb || strings.ContainsFunc(address, needsParser) {
		return text, ""
	}
	return text[:len(text)-len(path)+1], path[1:]
}

// needsParser is false for a character that means the same, and is never encoded, in a path and in a query.
func needsParser(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("/-._=&?%+,:;@~", r)
}
