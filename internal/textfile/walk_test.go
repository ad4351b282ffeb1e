package textfile

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"
)

func TestWalk(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t,
		os.CopyFS(".", fstest.MapFS{"logs/b": {}, "logs/a/deep": {}, "logs/.hidden": {}, "logs/.git/config": {}, "other/file": {}}),
		os.Symlink("../other/file", "logs/to-file"),
		os.Symlink("../other", "logs/to-folder"),
		os.Symlink("nowhere", "other/broken"),
	)
	for path, want := range map[string][]string{
		"logs":           {"logs/", "logs/.hidden", "logs/a/", "logs/a/deep", "logs/b", "logs/to-file"},
		"logs/b":         {"logs/b"},
		"logs/.git":      {"logs/.git/", "logs/.git/config"},
		"logs/to-folder": {"logs/to-folder/", "logs/to-folder/broken: no such file or directory", "logs/to-folder/file"},
		"missing":        {"missing: no such file or directory"},
	} {
		var got []string
		fail := func(err error) { got = append(got, err.Error()) }
		Walk(path, fail, func(name string, isDir bool) {
			if isDir {
				name += "/"
			}
			got = append(got, name)
		})
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
