package browser

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omicos/data/browse"
	"omicos/data/imports"
	"omicos/data/urllist"
	"omicos/internal/download"
	"omicos/ui/dialog"
	"omicos/ui/form"
	"omicos/ui/pane"
)

// plan is what an import form comes to once its files have been read.
type plan struct {
	imports.StartInput
	notes []string
}

func (p *Pane) askImport(remote bool) {
	env := p.env
	source := form.Path(p.env, env.T("File"), "").Help(env.T("A path on this machine. A * stands for several files."))
	title, verb := env.T("Import files"), env.T("import")
	if remote {
		source = form.Path(p.env, env.T("URL or list"), "").Help(env.T("An https:// address, or a file that lists many, such as ENA's file report."))
		title, verb = env.T("Download"), env.T("download")
	}
	folder := env.Root
	if p.tree.list.Index == 0 && p.tree.top.path == env.Root { // nothing has been chosen
		if slices.ContainsFunc(p.tree.top.names, func(name browse.Name) bool { return name.Folder && name.Name == "data" }) {
			folder = env.Path("data")
		}
	} else if !filepath.IsAbs(p.short(p.folder())) {
		folder = p.folder()
	} else if r, ok := p.tree.selected(); ok && !r.Folder && !remote {
		source.Set(r.path()) // the user has gone outside the project to find it
	}
	into := form.Folder(env, env.T("Into"), p.short(folder)+"/").Required().Help(env.T("A folder that exists. No file in it is ever overwritten."))
	name := form.Text(env.T("Name"), "").Placeholder(env.T("as the source"))
	sum := form.Path(p.env, env.T("Checksum"), "").Placeholder(env.T("optional")).Help(env.T("An MD5 or SHA-256 sum, or a file of them as from md5sum."))
	origins := form.Text(env.T("Also trust"), "").Several().Placeholder(env.T("optional")).When(func() bool { return remote }).
		Help(env.T("Other servers that the link may redirect to, such as https://cdn.example.org."))

	form.Open(env, title, verb, []*form.Field{source.Required(), into, name, sum, origins}, func(f *form.Form) {
		wish := urllist.Wish{Shared: imports.Request{Name: name.Value(), AllowedOrigins: origins.Values()}}
		switch text := sum.Value(); {
		case strings.Trim(text, "0123456789abcdefABCDEF") != "":
			wish.Sums = p.env.Path(text)
		case len(text) == 32:
			wish.Shared.ExpectedMD5 = text
		default:
			wish.Shared.ExpectedSHA256 = text
		}
		switch {
		case !remote:
			wish.Paths = []string{p.env.Path(source.Value())}
		case urllist.IsLink(source.Value()):
			wish.Link = source.Value()
		default:
			wish.Link = p.env.Path(source.Value())
		}
		directory := p.env.Path(into.Value())
		pane.Go(env, func() (plan, error) { return readWish(wish, directory) }, func(planned plan, err error) {
			switch {
			case !env.Showing(f):
			case err != nil:
				f.Fail(err)
			case remote:
				p.confirmDownload(f, planned)
			default:
				p.start(f, planned)
			}
		})
	})
}

func readWish(wish urllist.Wish, directory string) (planned plan, err error) {
	for _, pattern := range wish.Paths {
		if _, err := os.Lstat(pattern); err != nil {
			if matches, _ := filepath.Glob(pattern); matches != nil {
				wish.Paths = matches
			}
		}
	}
	planned.Files, planned.notes, err = wish.Requests()
	planned.OperationID, planned.Directory, planned.Reuse = rand.Text(), directory, wish.FromList() || len(planned.Files) > 1
	return planned, err
}

// confirmDownload shows the request in the form, and starts it when it is submitted again as shown.
func (p *Pane) confirmDownload(f *form.Form, planned plan) {
	env := p.env
	var what string
	var servers []string
	checked := 0
	for _, file := range planned.Files {
		link, err := download.Parse(file.URL)
		var origins []string
		if err == nil {
			origins, err = download.Origins(link, file.AllowedOrigins)
		}
		if err != nil {
			f.Fail(err)
			return
		}
		if what, servers = download.Public(link), append(servers, origins...); file.ExpectedMD5+file.ExpectedSHA256 != "" {
			checked++
		}
	}
	check := env.T("%d of %d files have a sum to be checked against.", checked, len(planned.Files))
	if checked == 0 {
		check = env.T("No sum was given, so the result will not count as verified.")
	}
	if len(planned.Files) > 1 {
		what = env.T("%d files", len(planned.Files))
	}
	slices.Sort(servers)
	summary := strings.Join(slices.Concat(
		[]string{what + " → " + p.short(planned.Directory) + "/", env.T("Servers: %s", strings.Join(slices.Compact(servers), ", ")), check},
		env.Phrases(planned.notes), []string{env.T("If that is right, submit again to start.")},
	), "\n")
	if f.Note == summary {
		p.start(f, plan{StartInput: planned.StartInput})
	}
	f.Note = summary
}

// start keeps the form open if every file is refused.
func (p *Pane) start(f *form.Form, planned plan) {
	env := p.env
	pane.Go(env, func() (refusals []string, err error) {
		outcomes, err := imports.OpStart.Call(env.Context, env.Client, planned.StartInput)
		for _, outcome := range outcomes {
			if outcome.Refusal != "" {
				refusals = append(refusals, outcome.Refusal)
			}
		}
		if err == nil && len(refusals) == len(outcomes) {
			err = errors.New(refusals[0])
		}
		return refusals, err
	}, form.Then(f, func(refusals []string) {
		if problems := append(refusals, planned.notes...); len(problems) > 0 {
			dialog.Page(env, env.T("Started, with exceptions"), problems)
		} else {
			p.imports.begun = len(planned.Files)
		}
	}))
}
