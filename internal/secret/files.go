package secret

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// telltaleName goes by whole words, which spares secretome.csv and tokenizer.json.
var telltaleName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^a-z])(secrets?|credentials?|creds|token|passwords?|passwd|(api|access|private)[-_. ]?keys?|service[-_]?account)([^a-z]|$)|(^|/)kaggle\.json$`)
})

// telltaleText finds a private key, a password or a signature in an address, and the keys of common services.
var telltaleText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`PRIVATE KEY-----|://[^\s/:@",]+:[^\s/@",$]+@|` + knownToken + `|` + signedLink)
})

// telltaleSetting finds a secret's name, the quote before its value if there is one, and the value's start.
var telltaleSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(password|passwd|secret|token|(?:api|access|private|secret)[-_]?key)["']?\]?[ \t]*` +
		`(?:(?:[:=]|: *str *=|<-)[ \t]*(["'])|[:=][ \t]*)([^\s"'$<{\[,][^\s"',]{5,})`)
})

var callOrSubscript = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z_][\w.]*[(\[$]`) })

// codeEndings are of the files in which a value without quotes is an expression. In settings it is the secret itself.
var codeEndings = []string{".py", ".r", ".ipynb", ".rmd", ".qmd"}

// givesSecret passes over code that only fetches one, as in token = getpass() and pad_token=tokenizer.eos_token.
func givesSecret(path, text string) bool {
	isCode := slices.Contains(codeEndings, strings.ToLower(filepath.Ext(path)))
	return slices.ContainsFunc(telltaleSetting().FindAllStringSubmatch(text, -1), func(match []string) bool {
		name, quote, value := strings.ToLower(match[1]), match[2], strings.ToLower(match[3])
		variable := "." + strings.TrimRight(value, "):")
		passedOn := strings.HasSuffix(variable, "."+name) || strings.HasSuffix(variable, "_"+name)
		return !isCode || quote != "" || !passedOn && !callOrSubscript().MatchString(value)
	})
}

// Suspect says why an agent may not read a file unasked, or is empty. path is relative to the project or a data root, and text may be left out.
func Suspect(path, text string) string {
	switch {
	case strings.Contains("/"+path, "/."): // where other programs keep their secrets
		return "is hidden, or in a hidden folder"
	case telltaleName().MatchString(path), telltaleText().MatchString(text), givesSecret(path, text):
		return "seems to hold a password or a key"
	}
	return ""
}
