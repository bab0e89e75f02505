package skills

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"omicos/internal/config"
	"omicos/internal/op"
)

//go:embed builtin
var builtin embed.FS

// FileName is a skill's text, in a folder named by its ID.
const FileName = "SKILL.md"

// MaxBytes bounds a skill's text.
const MaxBytes = 256 << 10

// Origin says where a skill was found.
type Origin string

// A later origin's skill takes the place of an earlier one's with the same ID.
const (
	BuiltIn Origin = "built in"
	User    Origin = "user"
	Project Origin = "project"
)

// Skill is guidance for one kind of work.
type Skill struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Category    string `json:"category"`
	// Keywords are more words to find it by, in any language.
	Keywords string `json:"-"`
	Origin   Origin `json:"origin"`
	Body     string `json:"body,omitempty"`

	text []byte
}

// UserFolder holds the user's own skills.
func UserFolder() string { return filepath.Join(filepath.Dir(config.UserFile()), "skills") }

// ProjectFolder holds a project's skills, where other agent programs look for them too.
func ProjectFolder(root string) string { return filepath.Join(root, ".agents", "skills") }

// Shipped returns the built-in skills, whatever takes their place.
func Shipped() (skills []Skill) {
	folders, _ := builtin.ReadDir("builtin")
	for _, folder := range folders {
		text, _ := builtin.ReadFile(path.Join("builtin", folder.Name(), FileName))
		skill, err := parse(folder.Name(), text)
		if err != nil {
			panic(err)
		}
		skill.Origin = BuiltIn
		skills = append(skills, skill)
	}
	return skills
}

// List returns the skills of the project at root, by ID. The error names those
// that could not be read; the others are returned all the same.
func List(root string) (skills []Skill, err error) {
	skills = Shipped()
	add := func(origin Origin, place string, folder fs.FS) {
		paths, _ := fs.Glob(folder, "*/"+FileName)
		for _, name := range paths {
			skill, problem := read(folder, name)
			if skill.Origin = origin; problem != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", filepath.Join(place, name), problem))
				continue
			}
			skills = append(slices.DeleteFunc(skills, func(other Skill) bool { return other.ID == skill.ID }), skill)
		}
	}
	add(User, UserFolder(), os.DirFS(UserFolder()))
	// A stranger's project must not show an agent a file outside it, through a link.
	if confined, problem := os.OpenRoot(root); problem == nil {
		defer func() { _ = confined.Close() }()
		own, _ := fs.Sub(confined.FS(), filepath.ToSlash(ProjectFolder(".")))
		add(Project, ProjectFolder(root), own)
	}
	slices.SortFunc(skills, func(a, b Skill) int { return strings.Compare(a.ID, b.ID) })
	return skills, err
}

// Get returns one skill.
func Get(root, id string) (Skill, error) {
	skills, err := List(root)
	if at := slices.IndexFunc(skills, func(skill Skill) bool { return strings.EqualFold(skill.ID, id) }); at >= 0 {
		return skills[at], nil
	}
	return Skill{}, errors.Join(op.Errorf(op.NotFound, "there is no skill %q; omicos skill list names them", id), err)
}

func read(folder fs.FS, name string) (Skill, error) {
	if info, err := fs.Stat(folder, name); err != nil || !info.Mode().IsRegular() {
		return Skill{}, cmp.Or(err, errors.New("it is not a regular file"))
	}
	file, err := folder.Open(name)
	if err != nil {
		return Skill{}, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return Skill{}, err
	}
	return parse(path.Dir(name), text)
}

func parse(id string, text []byte) (Skill, error) {
	if len(text) > MaxBytes {
		return Skill{}, fmt.Errorf("a skill is at most %d KiB", MaxBytes>>10)
	}
	plain := strings.ReplaceAll(string(bytes.TrimPrefix(text, []byte("\uFEFF"))), "\r\n", "\n")
	rest, opened := strings.CutPrefix(strings.TrimSpace(plain), "---")
	header, body, closed := strings.Cut(rest, "\n---")
	var front struct {
		Description string
		Metadata    struct{ Category, Keywords string }
	}
	if opened && closed {
		if err := yaml.Unmarshal([]byte(header), &front); err != nil {
			return Skill{}, fmt.Errorf("its header is not valid (quote a text that holds a colon): %w", err)
		}
	}
	if strings.TrimSpace(front.Description) == "" {
		return Skill{}, errors.New("it must begin with a header between two lines of ---, which gives a description")
	}
	return Skill{
		ID: id, Description: strings.Join(strings.Fields(front.Description), " "), Category: cmp.Or(front.Metadata.Category, "other"),
		Keywords: front.Metadata.Keywords, Body: strings.TrimSpace(body) + "\n", text: text,
	}, nil
}
