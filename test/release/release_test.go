// Package release_test checks that a program which follows the user docs of an
// earlier release still works.
//
// Each folder of testdata holds the examples of one release, as transcripts of a
// shell. They are frozen: change one only together with an upgrade step in CHANGELOG.md.
// All of them share the shell functions of testdata/functions.sh.
//
// These examples of 0.1.0 are left out:
//   - Every aws, cdk and sam command, make deploy, make synth, make sam and the settings
//     in cdk.json. They need an AWS account, Docker or the CDK.
//   - The call of seq62cdk.New in deploy.md, since the CDK takes minutes to compile. The
//     tests of infra compile the same call.
//   - The log lines of the Lambda functions in clicks.md, which no program calls.
//   - make test, make soak, make bench and go test, which are for developers.
//   - make run, make build and make smoke, which write to the repository. The seq62
//     commands that they stand for are run.
//
// The folder of 0.2.0 has only the shell examples that are new or changed. These are left out:
//   - Those of the kinds above, and make dist. An emulated table stands for the stack's.
//   - production.md and the docker commands of packages.md. They need root, systemd,
//     a proxy or Docker.
//   - The serve line of people.md, which needs a sign-in provider. Its users commands are run.
//   - The question that closing.md shows, which needs a terminal. Its command is run as a script.
//   - The alerts of metrics.md, and the programs of client.md and typescript.md, which are not shell.
//
// A server here never takes the default port, which may be in use: each serve line
// has an added --listen, metrics take a free port too, and folders are inside the
// test's own.
package release_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/seq62/seq62/test/emulator"
	"github.com/seq62/seq62/test/harness"
)

// addressInDocs stands for the test's server in the output of a transcript.
const addressInDocs = "http://127.0.0.1:8062"

// patience ends a transcript that hangs.
const patience = 3 * time.Minute

func TestTheExamplesOfEachReleaseStillWork(t *testing.T) {
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
			t.Fatalf("in CI the examples of a release never skip: %v", err)
		} else if err != nil {
			t.Skipf("install %s to run the examples of the releases: %v", program, err)
		}
	}
	transcripts, err := fs.Glob(os.DirFS("testdata"), "*/*.txt")
	if err != nil || len(transcripts) == 0 {
		t.Fatalf("found no transcripts: %v", err)
	}
	for _, name := range transcripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join("testdata", name)
			steps := readTranscript(t, path)
			for i, got := range run(t, filepath.Dir(path), steps) {
				if faults := steps[i].check(got); len(faults) > 0 {
					t.Errorf("%s:%d\n$ %s\n%s\nstandard output:\n%.2000s\nstandard error:\n%.2000s",
						path, steps[i].line, steps[i].command, strings.Join(faults, "\n"), got.stdout, got.stderr)
				}
			}
		})
	}
}

// result is what one step did.
type result struct {
	stdout, stderr string
	exit           string // "" if the shell ended before the step did
	headers        string // of the last reply that curl got, with its status line
}

// run runs the steps in one shell, beside a new server with an empty store.
func run(t *testing.T, release string, steps []step) []result {
	t.Helper()
	server, records := harness.Embedded(t).Serve(t), t.TempDir()
	script := `source "$REPOSITORY/test/release/testdata/functions.sh"` + "\n"
	for i, s := range steps {
		// curl reads its settings from CURL_HOME, so its line stays as the docs have it.
		folder := filepath.Join(records, fmt.Sprint(i))
		settings := fmt.Sprintf("silent\nshow-error\nnoproxy = *\nmax-time = 60\ndump-header = %q\n", filepath.Join(folder, "headers"))
		if err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(filepath.Join(folder, ".curlrc"), []byte(settings), 0o600)); err != nil {
			t.Fatal(err)
		}
		script += fmt.Sprintf("export CURL_HOME=%q\nexec > \"$CURL_HOME/stdout\" 2> \"$CURL_HOME/stderr\"\n%s\nprintf $? > \"$CURL_HOME/exit\"\n", folder, s.command)
	}

	shell := newShell(t, server, release, script)
	if strings.Contains(script, "--table") {
		shell.Env = append(shell.Env, emulator.Dynalite(t).Env()...)
	}
	if err := shell.Run(); shell.Process == nil {
		t.Fatal(err)
	} else if err != nil {
		t.Errorf("the shell ended early: %v", err)
	}
	_ = syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) // the servers that the steps left running

	results := make([]result, len(steps))
	for i := range results {
		read := func(name string) string {
			content, _ := os.ReadFile(filepath.Join(records, fmt.Sprint(i), name)) // a missing file is an empty one
			return strings.NewReplacer(server.URL, addressInDocs, "\r\n", "\n").Replace(string(content))
		}
		results[i] = result{stdout: read("stdout"), stderr: read("stderr"), exit: read("exit"), headers: read("headers")}
	}
	return results
}

// newShell returns bash as a user of the server has it: with SEQ62_URL and SEQ62_KEY
// set, and seq62 both on the PATH and in ./bin. Its folder is a copy of the release's files.
func newShell(t *testing.T, server *harness.Server, release, script string) *exec.Cmd {
	t.Helper()
	seq62 := server.Client()
	bin := filepath.Dir(seq62.Path)
	if err := errors.Join(os.CopyFS(seq62.Dir, os.DirFS(filepath.Join(release, "files"))), os.Symlink(bin, filepath.Join(seq62.Dir, "bin"))); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	shell := exec.CommandContext(ctx, "bash", "-c", script)
	shell.Dir, shell.Env = seq62.Dir, seq62.Env
	shell.Env = append(shell.Env, "PATH="+bin+":"+os.Getenv("PATH"), "REPOSITORY="+emulator.Root())
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return shell
}
