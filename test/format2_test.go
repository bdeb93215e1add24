package test

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/seq62/seq62/test/harness"
)

func TestAFolderOfFormatVersion2GivesTheAnswersItGaveThen(t *testing.T) {
	t.Parallel()
	answersAsFormat2Did(t, harness.Store{Folder: unpacked(t, "testdata/format-2.tar.gz")})
}

func TestABackupOfFormatVersion2RestoresToTheAnswersItGaveThen(t *testing.T) {
	t.Parallel()
	backup := saved(t, string(unzipped("testdata/format-2.backup.gz")))
	harness.OnBoth(t, func(t *testing.T, s harness.Store) {
		upkeep(t, s, "restore", backup)
		answersAsFormat2Did(t, s)
	})
}

// answersAsFormat2Did takes a copy of the pinned store off hold, and requires its seals and its answers.
func answersAsFormat2Did(t *testing.T, s harness.Store) {
	recorded := readRecording("testdata/format-2.json")
	s.APIKey = recorded.APIKey
	upkeep(t, s, "check")
	upkeep(t, s, "recover", "--nothing-lost")
	server := s.Serve(t, "--base-url", formatBaseURL, "--country-header", "X-Country")
	user := shell{t: t, Server: server}
	for _, sealed := range recorded.Seals {
		record := user.ok("sequences record " + sealed.Sequence + " --period " + sealed.Period)
		user.reading(record).ok("verify - --seal " + sealed.Seal)
	}
	replay(t, server, recorded.Exchanges)
	server.Stop()
	upkeep(t, s, "check") // the last exchanges wrote on top of the old items
}

// unpacked returns a new folder with the files of a tar.gz.
func unpacked(t *testing.T, path string) (folder string) {
	folder = t.TempDir()
	archive := tar.NewReader(bytes.NewReader(unzipped(path)))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return folder
		}
		file := filepath.Join(folder, succeeds(header, err).Name)
		succeeds(0, os.MkdirAll(filepath.Dir(file), 0o700))
		succeeds(0, os.WriteFile(file, succeeds(io.ReadAll(archive)), 0o600))
	}
}
