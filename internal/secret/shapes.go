package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Removed stands where Remove found something. Unlike Mask, it leaves code and addresses valid.
const Removed = "REMOVED"

const (
	// Not any key: scanpy has key_added and batch_key.
	secretName = `(?i:token|secret|passw(?:or)?d|passphrase|(?:api|access|private|license|account)[_.-]?key|credentials?|authorization)`
	// knownToken is the keys of common services. An AWS key's ID is not among them, since a protein can spell one.
	knownToken = `\b(?:sk-[\w-]{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|xox[a-z]-[\w-]{10,}|AIza[\w-]{35}|eyJ[\w-]{10,}\.[\w-]+\.[\w-]+)`
	// signedLink is an address whose query grants access.
	signedLink = `://[^\s'"?<>]+\?[^\s'"<>]*(?i:sig|signature|token|key|credential)=[^\s'"<>&$]{6}`
)

type rule struct {
	pattern *regexp.Regexp
	with    string
}

var rules = sync.OnceValue(func() (all []rule) {
	for _, r := range [][2]string{
		{`(://)[^/\s'"@]+@`, "${1}" + Removed + "@"},
		// A query may be an accession, and goes only if it has a signature's name or length.
		{`(://[^\s'"?<>]+\?)[^\s'"<>]*(?:(?i:sig|signature|token|key|keyid|secret|credential|password|auth)=|=[\w%.~+/-]{20})[^\s'"<>\\]*`, "${1}" + Removed},
		{`((?i:bearer|basic) )[\w.~+/=-]*\d[\w.~+/=-]{8,}`, "${1}" + Removed},
		{`(` + secretName + `(?:_\w+)?['"]?\]?(?:\s*:\s*str)?\s*(?:=|:|<-)\s*[rbf]?)(?:"[^"\n]+"|'[^'\n]+')`, `${1}"` + Removed + `"`},
		{`(` + secretName + `(?:_\w+)?=|--[\w-]*` + secretName + ` |(?m:^\s*\w*)` + secretName + `: )[^\s'"()\[\],;]{4,}(\s|$|['";])`, "${1}" + Removed + "${2}"},
		{`(\b(?:curl|wget)\b[^\n]*\s(?:-u|--user)[ =]['"]?)[^\s'"]+`, "${1}" + Removed},
		{knownToken + `|\bA[KS]IA[A-Z0-9]{16}`, Removed},
		{`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`, Removed},
	} {
		all = append(all, rule{regexp.MustCompile(r[0]), r[1]})
	}
	return all
})

var secretNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(secretName + `|(?i:[_.]key$|\.pem$|^id_[a-z0-9]+$)`) })

// lookalikes are words of biology, and of its language models.
var lookalikes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)secret(?:ed|ion|om[ei]|ory|ing|ase)|tokeni[sz]`)
})

// IsName reports whether a variable or a file is named like a secret.
func IsName(name string) bool {
	return secretNames().MatchString(lookalikes().ReplaceAllString(name, "-"))
}

// Remove takes out of code or other text what has the shape of a secret.
func Remove(text string) string {
	// The patterns are slow, and a table of numbers or genes has none of these.
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(strings.Fields("://  bearer basic token secret pass key credential authorization curl wget sk- ghp_ gho_ ghu_ ghs_ ghr_ _pat_ glpat- hf_ xox akia asia aiza eyj"),
		func(sign string) bool { return strings.Contains(lower, sign) }) {
		return text
	}
	for _, r := range rules() {
		text = r.pattern.ReplaceAllString(text, r.with)
	}
	return text
}
