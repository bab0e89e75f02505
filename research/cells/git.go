package cells

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"omicos/kernel"
)

// maxCommitted keeps large results out of the history.
const maxCommitted = 50 << 20

// git runs plumbing commands. After its first failure it does nothing.
type git struct {
	ctx          context.Context
	program, dir string
	env          []string
	err          error
}

func (g *git) run(input string, arguments ...string) string {
	if g.err != nil {
		return ""
	}
	var complaint bytes.Buffer
	command := exec.CommandContext(g.ctx, g.program, arguments...)
	command.Dir, command.Env, command.Stdin, command.Stderr = g.dir, g.env, strings.NewReader(input), &complaint
	output, err := command.Output()
	if err != nil {
		g.err = fmt.Errorf("git %s: %s", arguments[0], cmp.Or(oneLine(complaint.String()), err.Error()))
	}
	return strings.TrimSuffix(string(output), "\n")
}

// try is run for a question that may have no answer.
func (g git) try(arguments ...string) string { return g.run("", arguments...) }

// commit records the folder, less data/ and large files. A repository's configuration and hooks can
// name programs, so git takes both from an empty folder, and only objects and refs from the repository.
func (f folder) commit(ctx context.Context, message string) error {
	program, err := kernel.LookPath(f.env, "git")
	if err != nil {
		return errors.New("git is not on the PATH")
	}
	common, err := os.MkdirTemp("", "omicos-git-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(common) }()
	repository := filepath.Join(f.root, ".git")
	g := &git{ctx: ctx, program: program, dir: common, env: slices.DeleteFunc(slices.Clone(f.env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains([]string{"PATH", "HOME", "XDG_CONFIG_HOME", "LD_LIBRARY_PATH", "TZ"}, name)
	})}
	login := "omicos"
	if me, err := user.Current(); err == nil {
		login = me.Username
	}
	name, email := cmp.Or(g.try("config", "--global", "user.name"), login), cmp.Or(g.try("config", "--global", "user.email"), login+"@localhost")
	g.dir, g.env = f.root, append(g.env, "HOME="+common, "XDG_CONFIG_HOME="+common, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME="+name, "GIT_COMMITTER_NAME="+name, "GIT_AUTHOR_EMAIL="+email, "GIT_COMMITTER_EMAIL="+email)
	if !f.exists(".git") {
		g.run("", "init", "--quiet", "--template=")
		g.err = cmp.Or(g.err, os.Mkdir(filepath.Join(repository, "info"), 0o777),
			os.WriteFile(filepath.Join(repository, "info", "exclude"), []byte("/data/\n/.omicos-*\n"), 0o666))
	}
	g.err = cmp.Or(g.err, checkPlain(repository))
	for _, name := range []string{"objects", "refs", "packed-refs", "shallow", "info"} {
		g.err = cmp.Or(g.err, os.Symlink(filepath.Join(repository, name), filepath.Join(common, name)))
	}
	g.env = append(g.env, "GIT_DIR="+repository, "GIT_COMMON_DIR="+common, "GIT_WORK_TREE="+f.root)

	// Unlike git add, these start no git inside a nested repository, which has a configuration of its own.
	files := strings.Split(g.run("", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--exclude=/data/"), "\x00")
	files = slices.DeleteFunc(files, func(file string) bool {
		info, err := os.Lstat(filepath.Join(f.root, file))
		return strings.HasPrefix(file, "data/") || strings.HasPrefix(file, ".omicos-") || err == nil && (info.IsDir() || info.Size() > maxCommitted)
	})
	g.run(strings.Join(append(files, ""), "\x00"), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	arguments, parent := []string{"commit-tree", g.run("", "write-tree")}, g.try("rev-parse", "--quiet", "--verify", "HEAD")
	if parent != "" {
		arguments = append(arguments, "-p", parent)
	}
	g.run("", "update-ref", "HEAD", g.run(message+"\n", arguments...), parent)
	return g.err
}

// checkPlain refuses a repository through which git would write somewhere else.
func checkPlain(repository string) error {
	return filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
		rest := strings.TrimPrefix(path, repository)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (rest == "/hooks" || rest == "/modules" || rest == "/worktrees" || strings.HasPrefix(rest, "/objects/")):
			return fs.SkipDir
		case !entry.IsDir() && (rest == "" || rest == "/commondir" || !entry.Type().IsRegular()):
			return fmt.Errorf(".git%s points elsewhere, and omicos commits only to a plain repository", rest)
		}
		return nil
	})
}
