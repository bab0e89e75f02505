// Package secrets plants secrets, uses every feature that could touch one, and looks for them in all that omicos leaves or shows.
package secrets

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/BurntSushi/toml"

	"omicos/agent/chat/llm/scripted"
	"omicos/cloud/mock"
	"omicos/e2e/site"
	"omicos/internal/config"
	"omicos/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type secret struct {
	what, value string
	// variable has it in the user's shell.
	variable string
	// kept matches the only files that may hold it.
	kept string
}

// Slurm itself keeps a job's environment, for the job's owner alone.
const jobEnvironment = `^slurm/state/.*/environment$`

var planted = []secret{
	{"the model's key", "sk-7c1d0e55aa90b3f2", "MODEL_KEY", ""},
	{"a connection's token", "lims-61b8f0c4d7e9", "LIMS_TOKEN", ""},
	{"a connection's key", "ncbi-0a9d83e1b6c2", "MY_NCBI", ""},
	{"omicos's own token", "own-5e2b7a90c1f4", "OMICOS_API_TOKEN", ""},
	{"a passed key", "wandb-93c6e0d2b8a1", "WANDB_API_KEY", jobEnvironment},
	{"a passed variable", "licence-f40b1c7e9d35", "LAB_LICENCE", jobEnvironment},
	{"a key that is not passed", "aws-2d7f9b3e60c8", "AWS_SECRET_ACCESS_KEY", jobEnvironment},
	{"Slurm's token", "jwt-8b05e3a1f7d6", "SLURM_JWT", ""},
	{"a key that the setup line reads", "setup-6c1f9e4a8b27", "", `^home/site\.sh$|` + jobEnvironment},
	{"the proxy's password", site.ProxyPassword, "", jobEnvironment},
	{"a link's password", "link-c39a6d08e2b7", "", ""},
	{"a link's signature", "sig-17e4b0c9a5d3", "", `/ledger\.db$|^study/urls\.txt$`},
	{"the index's password", "index-a62f8d1c4e07", "", `^home/\.config/omicos/config\.toml$`},
	{"the store's token", mock.Token, "", `^home/\.local/state/omicos/cloud\.json$`},
	{"the store's other token", "process-secret", "", ""},
	// The test may type before the terminal's echo is off.
	{"a password typed to a cell", site.TypedPassword, "", `^the output of .*getpass`},
}

func valueOf(what string) string {
	for _, s := range planted {
		if s.what == what {
			return s.value
		}
	}
	panic(what)
}

// in finds it as it is, and in base64 at each alignment.
func (s secret) in(data []byte) bool {
	for skip := range 3 {
		whole := s.value[skip:]
		if bytes.Contains(data, []byte(base64.StdEncoding.EncodeToString([]byte(whole[:len(whole)/3*3])))) {
			return true
		}
	}
	return bytes.Contains(data, []byte(s.value))
}

// search reports each secret once for each place.
type search struct {
	t        testing.TB
	reported sync.Map
	// found has the secrets that were seen where they belong.
	found sync.Map
}

func (s *search) look(place string, data []byte) {
	for _, secret := range planted {
		if !secret.in(data) {
			continue
		}
		if secret.kept != "" && regexp.MustCompile(secret.kept).MatchString(place) {
			s.found.Store(secret.what, true)
		} else if _, again := s.reported.LoadOrStore(secret.what+place, true); !again {
			at := max(bytes.Index(data, []byte(secret.value)), 0)
			s.t.Errorf("%s is in %s: %q", secret.what, place, data[max(at-100, 0):min(at+100, len(data))])
		}
	}
}

func (s *search) folder(name, root string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			s.look(name+strings.TrimPrefix(path, root), append(data, path...))
		}
		return nil
	})
}

// watchArguments looks at what ps shows to every user, until the test ends.
func (s *search) watchArguments() {
	var watching sync.WaitGroup
	s.t.Cleanup(watching.Wait)
	watching.Go(func() {
		for ; s.t.Context().Err() == nil; time.Sleep(100 * time.Millisecond) {
			paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
			for _, path := range paths {
				arguments, _ := os.ReadFile(path)
				s.look("a process's arguments", arguments)
			}
		}
	})
}

func TestNoSecretIsLeftOrShown(t *testing.T) {
	user, cluster := plant(t)
	s := &search{t: t}
	s.watchArguments()
	script, err := os.ReadFile("testdata/use.sh")
	if err != nil {
		t.Fatal(err)
	}
	// Many files last only as long as a job or an import, so all are searched after each command.
	for _, command := range site.Commands(string(script)) {
		outcome := user.Type(command)
		if outcome.Failed {
			t.Fatalf("%s\n%s", command, outcome.Text)
		}
		s.look("the output of "+command, []byte(outcome.Text))
		for name, root := range map[string]string{"study": user.Dir, "home": user.Home, "tmp": user.Path("../tmp"), "slurm": cluster.Dir} {
			s.folder(name, root)
		}
		checkModes(s, user)
		if strings.HasPrefix(command, "fails omicos ask") {
			user.Model.Add(pry(user.Model.Last().Tools)...)
		}
	}

	for _, request := range user.Model.Requests() {
		if !strings.HasSuffix(request.Key, valueOf("the model's key")) {
			t.Error("the model did not get its key")
		}
		s.look("a request to the model", []byte(request.Body))
	}
	testenv.Contains(t, user.Model.Last().Body, "you are Bearer [secret]", "token [secret]")
	for _, what := range []string{"a passed key", "a link's signature", "the store's token"} {
		if _, seen := s.found.Load(what); !seen {
			t.Errorf("%s is not even where it belongs, so the search is blind", what)
		}
	}
}

// checkModes wants omicos's own folders, and what it puts among the temporary files, closed to other users.
func checkModes(s *search, user *site.Site) {
	for _, pattern := range []string{
		"study/.omicos-lab/u*", "study/*/.omicos-import-*", "tmp/omicos*", "home/.cache/omicos*",
		"home/.local/state/omicos", "home/.local/state/omicos/*", "study/.omicos-lab/u*/ledger.db",
	} {
		paths, _ := filepath.Glob(user.Path("../" + pattern))
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.Mode()&0o077 != 0 {
				if _, again := s.reported.LoadOrStore(path, true); !again {
					s.t.Errorf("%s has mode %v", path, info.Mode())
				}
			}
		}
	}
}

func plant(t *testing.T) (*site.Site, *testenv.Slurm) {
	testenv.Program(t, "jq")
	user := site.New(t)
	cluster := user.Slurm()
	user.Write("../tmp/.keep", "")
	user.Env = append(user.Env, "TMPDIR="+user.Path("../tmp"), "BARE_PYTHON="+testenv.Python(t, testenv.Bare), "MCP_SERVER="+testenv.Root()+"/e2e/chat/testdata/server.py")
	var ssh config.Layer
	if err := toml.Unmarshal([]byte(user.SSH().Settings), &ssh); err != nil {
		t.Fatal(err)
	}
	// These end too soon to be seen running, so they note their arguments. The rig has no plug-in for Slurm's tokens.
	const noting = `echo "$0 $*" >>~/arguments; `
	user.AddProgram("ssh", noting+"exec /usr/bin/"+ssh.SSH.Command+` "$@"`)
	for _, program := range []string{"sbatch", "srun", "squeue", "scancel", "scontrol", "sinfo", "sacct"} {
		user.AddProgram(program, noting+`unset SLURM_JWT; exec /usr/bin/`+program+` "$@"`)
	}
	user.Env = append(user.Env, "UV_FOLDER="+filepath.Dir(testenv.Python(t, "uv")))

	for _, secret := range planted {
		if secret.variable != "" {
			user.Env = append(user.Env, secret.variable+"="+secret.value)
		}
	}
	user.Define(fmt.Sprintf("link_password=%s signature=%s", valueOf("a link's password"), valueOf("a link's signature")))
	user.Write("../home/site.sh", "export LAB_DATABASE="+valueOf("a key that the setup line reads"))
	user.Configure(`pass_env = ["WANDB_API_KEY", "LAB_LICENCE", "MODEL_KEY"]
setup = ". ~/site.sh"
profiles = { job.slurm = { cpus = 1 }, far.ssh = "gpu1", boxed.prefix = "nice" }
[chat]
mcp_secret_env_names = ["LIMS_TOKEN", "MY_NCBI"]
` + strings.Replace(user.Settings(), "index = 'http://", "index = 'http://ada:"+valueOf("the index's password")+"@", 1) + `key_env = "MODEL_KEY"`)

	user.Model.Add(scripted.Reply{Status: 401, Body: `{"error": {"message": "Incorrect API key provided: ` + valueOf("the model's key") + `"}}`})
	return user, cluster
}

// pry is a model that calls each tool which has been near a secret, and then quotes its key.
func pry(offered []string) []scripted.Reply {
	key, none := valueOf("the model's key"), map[string]any{}
	lookup := offered[slices.IndexFunc(offered, func(tool string) bool { return strings.HasPrefix(tool, "mcp__papers__sample_lookup") })]
	replies := []scripted.Reply{
		scripted.Calling("omicos_run_python", map[string]any{"code": "exec(open('environment.py').read())", "operation_id": "env"}),
		scripted.Calling("omicos_workspace_files", map[string]any{"path": "urls.txt"}),
		scripted.Calling(lookup, map[string]any{"sample": "S07"}),
	}
	for _, tool := range []string{"mcp__lims__whoami", "omicos_remote_import_state", "omicos_managed_environment_state", "omicos_mcp_state", "omicos_cloud_store"} {
		replies = append(replies, scripted.Calling(tool, none))
	}
	return append(replies, scripted.Reply{Thinking: "They sent " + key, Text: "Your key is " + key}, scripted.Reply{Text: "Yes."})
}
