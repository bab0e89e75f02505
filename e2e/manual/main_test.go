// Package manual runs what README.md, the pages under docs and the commands' help show.
//
// A page's sh blocks are one session at a terminal, in a copy of the project that testdata/sample.sh
// makes; so are the examples of one command. Every line must succeed, unless its comment starts with
// "# fails". testdata/stage.sh supplies what a reader would have already, such as a plan to approve.
package manual

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/kballard/go-shellquote"

	"omicos/e2e/site"
	"omicos/internal/config"
	"omicos/internal/testenv"
	"omicos/store"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// sample makes the files that examples name, once, and returns the folder that has study and scratch.
func sample(t *testing.T) string {
	testenv.Program(t, "jq")
	kept := filepath.Join(filepath.Dir(testenv.Binary), "sample") // removed with the binary
	if _, err := os.Stat(kept); err == nil {
		return kept
	}
	s := site.New(t)
	must(t, os.CopyFS(s.Dir, os.DirFS("testdata/project")))
	must(t, os.CopyFS(s.Path("examples"), os.DirFS(filepath.Join(testenv.Root(), "examples"))))
	s.Write("papers_server.py", read(t, "../chat/testdata/server.py"))
	s.Write("wheels/alpha"+site.WheelSuffix, string(site.Wheel("alpha")))
	s.Script(read(t, "testdata/sample.sh"))
	testenv.Finish(s.Command("cp", "-a", filepath.Dir(s.Dir), kept)).Expect(t, 0)
	return kept
}

// reader is someone who follows the manual.
type reader struct{ *site.Site }

func newReader(t *testing.T, sample string) reader {
	r := reader{site.New(t)}
	testenv.Finish(r.Command("cp", "-a", sample+"/study", sample+"/scratch", "..")).Expect(t, 0)
	r.AddProgram("uv", `exec "`+filepath.Join(filepath.Dir(testenv.Python(t, "uv")), "uv")+`" "$@"`)
	r.AddProgram("less", "exec cat")
	r.AddProgram("go", goInRepository())
	r.AddProgram("editor", read(t, "testdata/editor.sh"))
	r.Env = append(r.Env, "sum="+store.Hash([]byte(site.Download)), "EDITOR=editor", "BARE_PYTHON="+testenv.Python(t, testenv.Bare))
	r.Define(read(t, "testdata/stage.sh"))
	r.Answer(10)
	r.takePayments()
	return r
}

// goInRepository is the go command as in a clone, with the caches and flags that built this test.
var goInRepository = sync.OnceValue(func() string {
	words := []string{"exec", "env", "GOPROXY=off"}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOFLAGS"} {
		words = append(words, name+"="+goEnv(name))
	}
	return shellquote.Join(append(words, goEnv("GOROOT")+"/bin/go", "-C", testenv.Root())...) + ` "$@"`
})

func goEnv(name string) string {
	return strings.TrimSpace(testenv.Finish(exec.Command("go", "env", name)).Stdout)
}

// takePayments has every order paid at once.
func (r reader) takePayments() {
	r.Store.Reply("POST /api/billing/checkout", `{"order_no": "ord_1", "amount_rmb": 199, "currency": "CNY", "provider": "alipay", "pay_url": "alipays://pay", "expires_at": "2099-01-01T00:00:00Z"}`)
	r.Store.Reply("GET /api/billing/orders/ord_1", `{"order_no": "ord_1", "status": "paid", "amount_rmb_cents": 19900, "provider": "alipay"}`)
}

var (
	usesSlurm = regexp.MustCompile(`--slurm|omicos jobs|--profile`)
	usesSSH   = regexp.MustCompile(`(^|\| *)ssh |--login|--profile`)
)

// equip starts the cluster and the ssh server, if some command needs them.
func (r reader) equip(commands []string) {
	if slices.ContainsFunc(commands, usesSlurm.MatchString) {
		r.Env = append(r.Env, testenv.NewSlurm(r.T).Variable)
	}
	if slices.ContainsFunc(commands, usesSSH.MatchString) {
		var settings config.Layer
		r.Write("../home/.bashrc", "cd") // the rig's sessions would start in root's own home folder
		must(r.T, toml.Unmarshal([]byte(r.SSH().Settings), &settings))
		r.AddProgram("ssh", "exec /usr/bin/"+settings.SSH.Command+` "$@"`)
	}
}

var (
	exampleHost = regexp.MustCompile(`https://([\w-]+\.)*example\.(org|edu)`)
	otherHost   = regexp.MustCompile(`\w://`)
	sampleID    = regexp.MustCompile(`[ :=](k3f9|4711|3f2a|delivery_\w+|[0-9a-f]{8}|[0-9a-f]{12})\b`)
)

// follow types a command as it is shown, but with real IDs, and with the test's own servers and folders.
func (r reader) follow(where, shown string) {
	r.T.Helper()
	if otherHost.MatchString(exampleHost.ReplaceAllString(shown, "")) {
		r.T.Fatalf("%s: %s\nThe only addresses that can be run are under https://example.org and example.edu.", where, shown)
	}
	command := exampleHost.ReplaceAllLiteralString(shown, r.Files.URL)
	command = strings.ReplaceAll(command, " /scratch/", " "+r.Path("../scratch")+"/")
	matches := sampleID.FindAllStringSubmatchIndex(command, -1)
	for i, match := range slices.Backward(matches) {
		if id := command[match[2]:match[3]]; len(id) >= 8 && strings.Trim(id, "0123456789") == "" {
			continue // a number
		}
		r.stage(where, fmt.Sprintf("id%d=$(real_id %s %s)", i, shellquote.Join(command[:match[2]]), shellquote.Join(command[match[3]:])))
		command = fmt.Sprintf("%s${id%d}%s", command[:match[2]], i, command[match[3]:])
	}
	if outcome := r.Type(command); outcome.Failed != strings.Contains(shown, "# fails") {
		r.T.Errorf("%s: %s\n%s", where, shown, outcome.Text)
	} else if testing.Verbose() {
		r.T.Logf("$ %s\n%.1500s", shown, outcome.Text)
	}
}

func (r reader) stage(where, command string) {
	r.T.Helper()
	if outcome := r.Type(command); outcome.Failed {
		r.T.Fatalf("%s: testdata/stage.sh could not do %s\n%s", where, command, outcome.Text)
	}
}
