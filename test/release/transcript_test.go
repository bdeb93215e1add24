package release_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

// step is one command of a transcript, and what it must do. A transcript has these lines:
//
//	# text             a comment
//	$ command          goes on to the next line if it ends in \
//	> more             the command's next line, as inside quotes
//	[exit 1]           its exit code; 0 if left out
//	[status 201]       the status of the last reply that curl got; 200 if left out
//	[header Name: x]   a header of that reply
//	[stderr text]      a line of standard error
//	anything else      all of standard output
//
// In each, … stands for any text within a line, and a line of only … for any lines.
// Output that is JSON is compared by its fields, and may have more of them. A null
// stands for a field that is left out too.
type step struct {
	line            int
	command, stdout string
	exit, status    string
	headers, stderr []string
}

var marker = regexp.MustCompile(`^\[(exit|status|header|stderr) (.+)\]$`)

func readTranscript(t *testing.T, path string) []step {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var steps []step
	for i, line := range strings.Split(string(text), "\n") {
		switch command, isCommand := strings.CutPrefix(line, "$ "); {
		case isCommand:
			steps = append(steps, step{line: i + 1, command: command, exit: "0"})
		case strings.HasPrefix(line, "#"), line == "" && len(steps) == 0:
		case len(steps) == 0:
			t.Fatalf("%s:%d: output before any command", path, i+1)
		default:
			steps[len(steps)-1].add(line)
		}
	}
	return steps
}

// add reads a line that follows the step's first.
func (s *step) add(line string) {
	switch found := marker.FindStringSubmatch(line); {
	case strings.HasSuffix(s.command, `\`):
		s.command += "\n" + line
	case strings.HasPrefix(line, "> "):
		s.command += "\n" + line[2:]
	case found == nil:
		s.stdout += line + "\n"
	case found[1] == "exit":
		s.exit = found[2]
	case found[1] == "status":
		s.status = found[2]
	case found[1] == "header":
		s.headers = append(s.headers, found[2])
	default:
		s.stderr = append(s.stderr, found[2])
	}
}

// check returns a sentence for each promise of the step that the result breaks.
func (s *step) check(got result) (faults []string) {
	if got.exit != s.exit {
		faults = append(faults, fmt.Sprintf("the exit code is %q, want %s", got.exit, s.exit))
	}
	if status := cmp.Or(s.status, "200"); (got.headers != "" || s.status != "") && !hasLine(got.headers, "HTTP/… "+status+" …") {
		faults = append(faults, fmt.Sprintf("want the status %s, got:\n%s", status, got.headers))
	}
	for _, header := range s.headers {
		if !hasLine(got.headers, header) {
			faults = append(faults, fmt.Sprintf("want the header %s, got:\n%s", header, got.headers))
		}
	}
	for _, line := range s.stderr {
		if !hasLine(got.stderr, line) {
			faults = append(faults, "want on standard error: "+line)
		}
	}
	if !outputMatches(got.stdout, s.stdout) {
		faults = append(faults, "want on standard output:\n"+strings.TrimSpace(s.stdout))
	}
	return faults
}

func hasLine(text, want string) bool { return textMatches(text, "…\n"+want+"\n…") }

func textMatches(got, want string) bool {
	pattern := regexp.QuoteMeta(strings.TrimRight(want, "\n") + "\n")
	pattern = regexp.MustCompile(`(?m)^…\n`).ReplaceAllString(pattern, `(?s:.*\n)?`)
	return regexp.MustCompile(`^` + strings.ReplaceAll(pattern, "…", ".*") + `$`).MatchString(strings.TrimRight(got, "\n") + "\n")
}

func outputMatches(got, want string) bool {
	if wanted := jsonValues(want); wanted != nil && strings.ContainsAny(want[:1], "{[") {
		return jsonMatches(jsonValues(got), wanted)
	}
	return textMatches(got, want)
}

// jsonValues returns the JSON values that follow each other in text, or nil if it holds anything else.
func jsonValues(text string) (values []any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for decoder.More() {
		var value any
		if decoder.Decode(&value) != nil {
			return nil
		}
		values = append(values, value)
	}
	return values
}

func jsonMatches(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, ok := got.(map[string]any)
		for name := range want {
			ok = ok && jsonMatches(fields[name], want[name])
		}
		return ok
	case []any:
		items, ok := got.([]any)
		ok = ok && len(items) == len(want)
		for i := range want {
			ok = ok && jsonMatches(items[i], want[i])
		}
		return ok
	case string:
		text, ok := got.(string)
		return ok && textMatches(text, want)
	}
	return got == want
}

func TestOutputMayOnlyDifferWhereATranscriptAllowsIt(t *testing.T) {
	for name, tc := range map[string]struct {
		got, want string
		matches   bool
	}{
		"an added field":         {`{"a": 1, "b": 2}`, `{"a": 1}`, true},
		"a missing field":        {`{"b": 2}`, `{"a": 1}`, false},
		"a field of a new type":  {`{"a": 1}`, `{"a": "1"}`, false},
		"a field that is new":    {`{"a": 1}`, `{"a": null}`, false},
		"an added item":          {`[1, 2]`, `[1]`, false},
		"any text in a line":     {"a b c\n", "a … c\n", true},
		"text over two lines":    {"a b\nb c\n", "a … c\n", false},
		"any lines":              {"a\nb\nc\nd\n", "…\nc\n…\n", true},
		"an added line":          {"a\nb\n", "a\n", false},
		"output where none was":  {"a\n", "", false},
		"no output where it was": {"", `{"a": null}`, false},
	} {
		if got := outputMatches(tc.got, tc.want); got != tc.matches {
			t.Errorf("%s: %q matches %q is %v", name, tc.got, tc.want, got)
		}
	}
}
