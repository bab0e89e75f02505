package browse

import (
	"regexp"
	"strings"
	"sync"
)

// secretName goes by whole words, which spares secretome.csv and tokenizer.json.
var secretName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^a-z])(secrets?|credentials?|creds|token|passwords?|passwd|(api|access|private)[-_. ]?keys?|service[-_]?account)([^a-z]|$)|(^|/)kaggle\.json$`)
})

// secretText finds a private key, a password in an address, the keys of common services, and a setting that names a secret and gives it.
var secretText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`PRIVATE KEY-----|://[^\s/:@",]+:[^\s/@",$]+@|\b(gh[pousr]_\w{36}|github_pat_\w{22}|hf_[A-Za-z0-9]{34}|sk-[\w-]{32})|` +
		`(?i:(pass(word|wd)|secret|token|(api|access|private|secret)[-_]?key)["']?[ \t]*[:=][ \t]*["']?[^\s"'$<{\[,]{6})`)
})

// withheld says why an agent gets none of a file's text, or is empty. path is inside the project or a data root.
func withheld(path, text string) string {
	const remedy = "; code that the owner approves can read it"
	switch {
	case strings.Contains("/"+path, "/."): // where other programs keep their secrets
		return "it is hidden" + remedy
	case secretName().MatchString(path), secretText().MatchString(text):
		return "it seems to hold a password or a key" + remedy
	}
	return ""
}
