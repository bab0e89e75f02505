package pane

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strings"

	tea "charm.land/bubbletea/v2"

	"omicos/ui/syntax"
)

// EditFile hands the terminal to the user's editor, and then calls then with its failure, if any.
func (e *Env) EditFile(path string, then func(error)) {
	command := exec.Command("/bin/sh", "-c", editorProgram()+` "$1"`, "sh", path)
	command.Stdout = os.Stdout // the program's own output is a wrapper, which an editor would get as a pipe
	e.Do(tea.ExecProcess(command, func(err error) tea.Msg { return Resume(func() { then(err) }) }))
}

func editorProgram() string { return cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi") }

// EditText is EditFile on text in a private file. It calls then only if the editor succeeds.
func (e *Env) EditText(text string, language syntax.Language, then func(edited string)) {
	extension := map[syntax.Language]string{syntax.Python: ".py", syntax.R: ".R", syntax.Markdown: ".md", syntax.Shell: ".sh"}[language]
	Go(e, func() (string, error) {
		file, err := os.CreateTemp("", "omicos-*"+cmp.Or(extension, ".txt"))
		if err != nil {
			return "", err
		}
		_, err = file.WriteString(text + "\n")
		return file.Name(), errors.Join(err, file.Close())
	}, Shown(e, func(path string) {
		e.EditFile(path, func(failure error) {
			Go(e, func() ([]byte, error) {
				edited, err := os.ReadFile(path)
				return edited, errors.Join(failure, err, os.Remove(path))
			}, func(edited []byte, err error) {
				if err != nil {
					e.Warn("%s failed, and the text is unchanged: %v", editorProgram(), err)
					return
				}
				then(strings.TrimSuffix(string(edited), "\n"))
			})
		})
	}))
}
