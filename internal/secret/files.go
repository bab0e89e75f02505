package secret

import (
	"regexp"
	"strings"
	"sync"
)

// telltaleName goes by whole words, which spares secretome.csv and tokenizer.json.
var telltaleName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^a-z])(secrets?|credentials?|creds|token|passwords?|passwd|(api|access|private)[-_. ]?keys?|service[-_]?account)([^a-z]|$)|(^|/)kaggle\.json$`)
})

// telltaleText finds a private key, a password or a signature in an address, the keys of common services, and a setting that names a secret and gives it.
var telltaleText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`PRIVATE KEY-----|://[^\s/:@",]+:[^\s/@",$]+@|` + knownToken + `|` + signedLink + `|` +
		`(?i:(pass(word|wd)|secret|token|(api|access|private|secret)[-_]?key)["']?\]?[ \t]*([:=][ \t]*["']?|(: *str *=|<-)[ \t]*["'])[^\s"'$<{\[,]{6})`)
})

// Suspect says why an agent may not read a file unasked, or is empty. path is relative to the project or a data root, and text may be left out.
func Suspect(path, text string) string {
	switch {
	case strings.Contains("/"+path, "/."): // where other programs keep their secrets
		return "is hidden, or in a hidden folder"
	case telltaleName().MatchString(path), telltaleText().MatchString(text):
		return "seems to hold a password or a key"
	}
	return ""
}
