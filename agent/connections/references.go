package connections

import (
	"maps"
	"slices"
	"strings"

	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/internal/proc"
)

const mostReferences = 30

// Reference stands for a value in the user's environment.
type Reference struct {
	Environment string `json:"environment"`
	Prefix      string `json:"prefix,omitempty"`
}

// References are by the name of the variable or header that gets the value.
type References map[string]Reference

// errLiteral quotes nothing, since what it refuses may be a secret.
func errLiteral() error {
	return invalid("a connection keeps no values: refer to a variable, as in 'TOKEN=$MY_TOKEN' or 'Authorization=Bearer $MY_TOKEN'; in a shell, use single quotes")
}

// ParseReferences reads NAME=$VARIABLE, with any prefix before the $. A header may have a colon for its =.
func ParseReferences(items []string) (References, error) {
	references := References{}
	for _, item := range items {
		if item == "" {
			continue
		}
		at := strings.IndexAny(item, "=:")
		prefix, variable, found := strings.Cut(item[at+1:], "$")
		if at < 0 || !found {
			return nil, errLiteral()
		}
		name := strings.TrimSpace(item[:at])
		if _, twice := references[name]; twice {
			return nil, invalid("a variable or header is given twice")
		}
		references[name] = Reference{strings.Trim(variable, "{} "), strings.TrimLeft(prefix, " ")}
	}
	return references, references.check()
}

// Spelled is what ParseReferences reads.
func (r References) Spelled() (items []string) {
	for _, name := range slices.Sorted(maps.Keys(r)) {
		items = append(items, name+"="+r[name].Prefix+"$"+r[name].Environment)
	}
	return items
}

func (r References) check() error {
	if len(r) > mostReferences {
		return invalid("a connection can have at most %d variables or headers", mostReferences)
	}
	for name, reference := range r {
		switch {
		case !isName(name, 128):
			return invalid("the name of a variable or header has only letters, digits, - and _")
		case !config.NamesVariable(reference.Environment) || !slices.Contains([]string{"", "Bearer ", "Basic ", "Token "}, reference.Prefix):
			return errLiteral()
		}
	}
	return nil
}

// resolve gives the values, from those of the caller's variables that the user's own settings allow.
func (r References) resolve(caller *op.Caller, settings config.Chat) (map[string]string, error) {
	values := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(r)) {
		variable := r[name].Environment
		value := strings.TrimSpace(proc.Getenv(caller.Env, variable))
		switch {
		case !slices.Contains(settings.MCPSecrets, variable):
			return nil, op.Errorf(op.Denied, "your settings do not let a connection use %s; add it to mcp_secret_env_names under [chat] in %s", variable, settings.File)
		case value == "":
			return nil, invalid("%s is not set; export it, and start this command or the workbench again", variable)
		}
		values[name] = r[name].Prefix + value
	}
	return values, nil
}
