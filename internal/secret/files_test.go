package secret

import "testing"

func TestCodeThatOnlyFetchesASecretHoldsNone(t *testing.T) {
	for text, holds := range map[string]bool{
		`api_key = os.environ["NCBI_API_KEY"]`: false, `os.environ["HF_TOKEN"] = getpass.getpass()`: false, `token = Sys.getenv("T")`: false,
		`pad(x, pad_token=pad_token)`: false, `f(api_key=args.api_key, token=tokenizer.eos_token)`: false,
		`api_key = "0a1b2c3d4e"`: true, `token <- 'my_token'`: true, `token: str = "get(this)"`: true, "%env TOKEN=0a1b2c3d": true,
		`password = "Pa$$w0rd"`: true, `login(token = cfg$github)`: false, `token = env[name]`: false, `token = "${HF_TOKEN}"`: false,
		"password: mypassword": true, "password = hunter22\n": true, `f(token=token, password="hunter22")`: true,
	} {
		if got := Suspect("a.py", text) != ""; got != holds {
			t.Errorf("%s: %v", text, got)
		}
	}
}

func TestASettingThatLooksLikeCodeIsASecret(t *testing.T) {
	for path, text := range map[string]string{"db.ini": "password = k9x(2Lm", "site.yaml": "password: lab_password", "job.sh": "TOKEN=ab[77cd"} {
		if Suspect(path, text) == "" {
			t.Errorf("%s may be read: %s", path, text)
		}
	}
}
