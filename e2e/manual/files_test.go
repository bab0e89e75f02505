package manual

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"omicos/cmd/cli"
	"omicos/environment"
	"omicos/internal/testenv"
)

// loaders has the commands that read each kind of file, by a key that tells it. A file with none of these is settings.
var loaders = [][2]string{
	{"objective", "omicos plan new shown.toml"},
	{"steps", "omicos pipeline run shown.toml --dry-run"},
	{"panels", `sed -Ei "s/(figure = )\"\w+\"/\1\"$(saved_figure)\"/" shown.toml; omicos figure assemble shown.toml`},
	{"body", "omicos method import shown.toml"},
	{"task_status", `has_task; omicos atlas seal stage --run "$(omicos atlas begin markers)" --notes shown.toml`},
}

// The workbench and the chat check their own tables.
const loadSettings = "cp shown.toml ~/.config/omicos/config.toml; omicos profiles; omicos chat models; omicos tui"

var indentedTOML = regexp.MustCompile(`(?m)^  +(\[.+\]|\w+ = .+)\n?(\n?  +(\[.+\]|\w+ = .+|#.*)\n?)+`)

func TestEveryTOMLFileThatIsShownLoads(t *testing.T) {
	var blocks []block
	for _, page := range pages(t) {
		blocks = append(blocks, page.blocks("toml")...)
	}
	for _, command := range tree(cli.NewRoot()) {
		for _, text := range indentedTOML.FindAllString(command.Long, -1) {
			blocks = append(blocks, block{command.CommandPath() + " --help", text})
		}
	}
	sample := sample(t)
	for _, shown := range blocks {
		t.Run(shown.where, func(t *testing.T) {
			t.Parallel()
			var keys map[string]any
			must(t, toml.Unmarshal([]byte(shown.text), &keys))
			r := newReader(t, sample)
			if keys["entrypoint"] != nil {
				loadDescriptor(r, shown.text)
				return
			}
			r.Write("shown.toml", shown.text)
			if at := slices.IndexFunc(loaders, func(loader [2]string) bool { return keys[loader[0]] != nil }); at >= 0 {
				r.Script(loaders[at][1])
				return
			}
			r.Script(loadSettings)
		})
	}
}

// loadDescriptor only reads it, since installing would download what it names.
func loadDescriptor(r reader, text string) {
	here := environment.Builtin()
	r.Write("shown.toml", strings.NewReplacer(`"…"`, `"`+here.SHA256+`"`, `"linux"`, `"`+here.Platform+`"`, `"x64"`, `"`+here.Arch+`"`).Replace(text))
	_, err := environment.LoadDescriptor(r.Path("shown.toml"), "")
	must(r.T, err)
}

func TestEveryPythonBlockRuns(t *testing.T) {
	sample := sample(t)
	for _, page := range pages(t) {
		for _, shown := range page.blocks("python") {
			p := newReader(t, sample)
			p.Write("shown.py", "import anndata\nadata = anndata.read_h5ad('atlas.h5ad')\n\n# %%\nload = print\n\n"+shown.text)
			if result := p.Run("run", "shown.py", "--python", testenv.Python(t, testenv.Full)); result.Code != 0 {
				t.Errorf("%s: %s", shown.where, result)
			}
		}
	}
}
