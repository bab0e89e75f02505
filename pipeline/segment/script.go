package segment

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"omicos/notebook/params"
	"omicos/pipeline/shellcode"
)

// shellCommand is a shell step's code with the variables that it names. done must be called once it has run.
func (r *Runner) shellCommand(a *attempt) (command string, done func(), err error) {
	// The variables share the first line, so that bash's line numbers are the user's.
	variables, words := "", params.Names(a.Code)
	for _, entry := range a.unit.parameters() {
		if !words[entry.Name] {
			continue
		}
		if _, err := params.Source("bash", params.Map{entry}); err == nil {
			variables += entry.Name + "=" + params.Literal("bash", entry.Value) + "; "
		}
	}
	if a.File == "" {
		return variables + a.Code, func() {}, nil
	}
	// Sourcing reads a script at once, so that an edit cannot reach it midway. One that would notice runs as a copy.
	bash, code, invocation := r.Spec.Command, a.Code, []string{variables + `source "$0"`}
	if shellcode.AsksIfSourced(code) {
		bash, code, invocation = bash[:len(bash)-1], variables+":; "+code, nil
	}
	script, done, err := scriptWith(r.path(a.File), code)
	if err != nil {
		return "", nil, fmt.Errorf("cannot run %s as the pipeline has it: %w", a.File, err)
	}
	command = "exec"
	for _, word := range slices.Concat(bash, invocation, []string{script}) {
		command += " " + params.Literal("bash", word)
	}
	// bash never reaches the script's text, in which the supervisor looks for the names of files.
	return command + "\n" + a.Code, done, nil
}

// scriptWith gives a file from which code finds its neighbours by $0 and BASH_SOURCE: the script or, if
// that reads otherwise than when it was pinned, a hidden copy beside it.
func scriptWith(path, code string) (script string, done func(), err error) {
	if text, _ := os.ReadFile(path); string(text) == code {
		return path, func() {}, nil
	}
	pinned, err := os.CreateTemp(filepath.Dir(path), asidePrefix)
	if err != nil {
		return "", nil, err
	}
	done = func() { _ = os.Remove(pinned.Name()) }
	_, err = pinned.WriteString(code)
	if err = errors.Join(err, pinned.Close()); err != nil {
		done()
	}
	return pinned.Name(), done, err
}
