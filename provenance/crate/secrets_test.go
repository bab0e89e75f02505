package crate

import (
	"strings"
	"testing"
)

func TestSecretsAreRemoved(t *testing.T) {
	s := newScrubber([]string{"MY_TOKEN=hunter2hunter2", "HOME=/home/hunter"})
	for _, code := range []string{
		`pd.read_csv("https://b.example/x.csv?X-Amz-Signature=hunter2&X-Amz-Expires=60")`,
		`!wget 'https://b.example/x?sv=1&sig=hunter2'`,
		`get("https://b.example/x?t=hunter2aaaaaaaaaaaaaaaaaaaa")`,
		`connect("postgres://me:hunter2@db/x")`,
		`API_KEY = "hunter2"`, `token: str = 'hunter2'`, `os.environ["AWS_SECRET_ACCESS_KEY"] = "hunter2"`, `db_password <- "hunter2"`,
		`login(token="hunter2")`, `{"Authorization": "Bearer hunter2"}`, `!curl -H "Authorization: Bearer hunter2aaaaaaaaaa" x`,
		`%env SYNAPSE_AUTH_TOKEN=hunter2`, `!tool --password hunter2 run`, `!curl -u me:hunter2 x`, "password: hunter2\n",
		`login("hunter2hunter2")`, `login("ghp_hunter2aaaaaaaaaaaaaaaaaaaaa")`,
	} {
		if clean := s.without(code); strings.Contains(clean, "hunter2") {
			t.Errorf("%s became %s", code, clean)
		}
	}
}

func TestAnalysisCodeIsKept(t *testing.T) {
	s := newScrubber(nil)
	for _, code := range []string{
		`sc.tl.leiden(adata, key_added="leiden"); sc.pp.combat(adata, key="batch")`,
		`get("https://www.example.org/geo/download/?acc=GSE12345&format=file")`,
		`login(token=os.environ["HF_TOKEN"])`, `tokenizer = "geneformer"`, `secreted = "IL6"`, "# basic filtering",
	} {
		if clean := s.without(code); clean != code {
			t.Errorf("%s became %s", code, clean)
		}
	}
}

func TestBiologyIsNoSecret(t *testing.T) {
	s := newScrubber(nil)
	for name, want := range map[string]bool{
		"secreted_proteins.csv": false, "Secretome.h5ad": false, "tokenized.arrow": false, "secrets.json": true, "secretome_token.txt": true,
	} {
		if s.suspects(t.TempDir()+"/"+name) != want {
			t.Error(name, "is suspected:", !want)
		}
	}
}
