package browse

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omicos/internal/config"
	"omicos/internal/project"
	"omicos/internal/safepath"
)

func TestAgentsGetDataAndNoSecrets(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	scope := safepath.New(project.Project{Root: root}, config.Data{})
	for _, file := range []struct {
		name, text string
		shown      bool
	}{
		{"gdc-user-token.2026-01-15.txt", "abc", false},
		{"Credentials.json", "{}", false},
		{"config.yaml", "db:\n  Password: hunter22\n", false},
		{"ega.json", `{"username": "ada", "client_secret":"AMenuDLjVdVo4"}`, false},
		{"robot.json", `{"k": "-----BEGIN ` + `PRIVATE KEY-----"}`, false},
		{"urls.txt", "ftp://ada:hunter22@ftp.example.org/a.fastq.gz", false},
		{"links.txt", "https://b.example/a.bam?X-Amz-Signature=0a1b2c3d", false},
		{"r.md", `api_key <- "0a1b2c3d4e"`, false},
		{"env.md", `os.environ["NCBI_API_KEY"] = "0a1b2c3d4e"`, false},
		{"typed.md", `password: str = "hunter22"`, false},
		{"asks.md", `api_key <- Sys.getenv("NCBI_API_KEY")`, true},
		{"geo.txt", "https://geo.example/download/?acc=GSE96583&format=file", true},
		{"notes.md", "use hf_" + strings.Repeat("a", 34), false},
		{"secretome.csv", "gene,secreted,token\nALB,yes,123456789\n", true},
		{"tokenizer.json", `{"pad_token": "<pad>", "mask_token": "[MASK]", "max_tokens": 1000000}`, true},
		{"params.yaml", "api_key: $MY_API_KEY\nurl: https://example.org:8443/a@b\n", true},
		{"proteins.txt", "MKAKIAQRSTVWYACDEFGHIKLMNP\nAKIAQRSTVWYACDEFGHIK\n", true},
	} {
		_ = os.WriteFile(filepath.Join(root, file.name), []byte(file.text), 0o600)
		if got, err := List(scope, file.name); err != nil || (got.Preview.Text != "") != file.shown || (got.Withheld == "") != file.shown {
			t.Errorf("%s: %+v, %v", file.name, got, err)
		}
	}
}
