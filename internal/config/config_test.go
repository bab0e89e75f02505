package config

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

// A project's file may come from a stranger.
func FuzzAProjectSetsNothingPersonal(f *testing.F) {
	for _, seed := range []string{
		"python = 'env'\r\nshare_kernel = true", "\ufeffSETUP = 'module load R'", "pass_env = ['KEY']", "[cloud]\nbase = 'x'",
		"\"ſtate_dir\" = 'x'", "python.cloud = 1", "agents = {deny = []}", "start_timeout = nan",
	} {
		f.Add(seed)
	}
	root := f.TempDir()
	f.Setenv("XDG_CONFIG_HOME", root)
	plain, _ := Load(root, Layer{})
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(filepath.Join(root, ProjectFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Load(root, Layer{})
		k, own := &got.Kernels, plain.Kernels
		if err == nil && !(k.StartTimeout >= 0) {
			t.Errorf("the start timeout is %v", k.StartTimeout)
		}
		k.Python, k.Rscript, k.Setup, k.StartTimeout, k.Share, k.RecordFiles = own.Python, own.Rscript, own.Setup, own.StartTimeout, own.Share, own.RecordFiles
		if err == nil && !reflect.DeepEqual(got, plain) {
			t.Errorf("got %+v", got)
		}
	})
}
