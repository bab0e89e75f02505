package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/BurntSushi/toml"

	"omicos/research/review"
)

// compose gives save a record's content: from the file at path, or else from the user's editor, which opens on start.
// retry is the command that takes such a file as its last argument.
func compose[F any](path string, start F, help, retry string, save func(F) error) error {
	load := func(path string) error {
		form, err := review.ReadFile[F](path)
		if err != nil {
			return err
		}
		return save(form)
	}
	if path != "" {
		return load(path)
	} else if !isTerminal(os.Stdin) {
		return usageErrorf("without a terminal there is no editor; name a file, or - for standard input (--help has the details)")
	}
	file, err := os.CreateTemp("", "omicos-*.toml")
	if err != nil {
		return err
	}
	text := "# " + strings.ReplaceAll(help, "\n", "\n# ") + "\n\n" + editableTOML(start)
	_, err = file.WriteString(text)
	editor := exec.Command("/bin/sh", "-c", cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")+` "$1"`, "sh", file.Name())
	editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stderr, os.Stderr
	if err = errors.Join(err, file.Close()); err == nil {
		err = editor.Run()
	}
	if edited, _ := os.ReadFile(file.Name()); string(edited) == text {
		_ = os.Remove(file.Name())
		return errors.Join(errors.New("the text was not changed, so nothing was saved"), err)
	} else if err == nil {
		err = load(file.Name())
	}
	if err != nil {
		return fmt.Errorf("%w\nYour text is kept in %s; correct it, and run: omicos %s %[2]s", err, file.Name(), retry)
	}
	return os.Remove(file.Name())
}

// editableTOML writes text of several lines as such.
func editableTOML(value any) string {
	var encoded strings.Builder
	encoder := toml.NewEncoder(&encoded)
	encoder.Indent = ""
	_ = encoder.Encode(value)
	lines, unescape := strings.Split(encoded.String(), "\n"), strings.NewReplacer(`\\`, `\\`, `\n`, "\n")
	for i, line := range lines {
		if key, text, _ := strings.Cut(line, " = "); strings.HasPrefix(text, `"`) && unescape.Replace(text) != text {
			lines[i] = key + " = \"\"\"\n" + unescape.Replace(text[1:]) + `""`
		}
	}
	return strings.Join(lines, "\n")
}
