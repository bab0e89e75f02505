package connections

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/kballard/go-shellquote"

	"omicos/agent/connections"
	"omicos/ui/dialog"
	"omicos/ui/form"
	"omicos/ui/pane"
)

func target(c connections.Connection) connections.Target {
	return connections.Target{ID: c.ID, Revision: c.Revision, OperationID: uuid.NewString()}
}

// edit makes a new connection out of an empty one.
func (v *view) edit(c connections.Connection) {
	t, old := v.env.T, c.Config
	name := form.Text(t("Name"), old.ServerName).Required().Help(t("Letters, digits, - and _. It begins the names of its tools."))
	title := form.Text(t("Title"), c.Title).Placeholder(t("the name"))
	transport := form.Choice(t("Server"), old.Transport, form.Option{Value: connections.Stdio, Label: t("a command")}, form.Option{Value: connections.HTTP, Label: t("a URL")})
	web := func() bool { return transport.Value() == connections.HTTP }
	local := func() bool { return !web() }
	command := form.Text(t("Command"), "").Required().When(local).Example("python3 server.py").Help(t("It runs in the project's folder, without a shell. Nothing is installed."))
	if old.Command != "" {
		command.Set(old.Address())
	}
	address := form.Text(t("URL"), old.URL).Required().When(web).Example("https://lims.example.org/mcp")
	help := t("References to your variables, never values. List their names in mcp_secret_env_names, under [chat] in your settings.")
	env := form.Text(t("Variables"), strings.Join(old.Env.Spelled(), ", ")).Several().When(local).Example("TOKEN=$MY_TOKEN").Help(help)
	headers := form.Text(t("Headers"), strings.Join(old.Headers.Spelled(), ", ")).Several().When(web).Example("Authorization=Bearer $MY_TOKEN").Help(help)
	seconds := cmp.Or(float64(old.TimeoutMs)/1000, connections.DefaultTimeout.Seconds())
	timeout := form.Text(t("Time limit"), strconv.FormatFloat(seconds, 'f', -1, 64)).Help(t("Seconds that a call may take, from 1 to 300."))

	opened := form.Open(v.env, t("MCP connection"), t("save"), []*form.Field{name, transport, command, address, env, headers, timeout, title}, func(f *form.Form) {
		seconds, ok := f.Float(timeout)
		if !ok {
			return
		}
		config := connections.Config{Transport: transport.Value(), ServerName: name.Value(), TimeoutMs: int(seconds * 1000)}
		references, field := &config.Env, env
		if web() {
			config.URL, references, field = address.Value(), &config.Headers, headers
		} else if words, err := shellquote.Split(command.Value()); err != nil || len(words) == 0 {
			f.Refuse(command, t("A quote is not closed."))
			return
		} else {
			config.Command, config.Args = words[0], words[1:]
		}
		var err error
		if *references, err = connections.ParseReferences(field.Values()); err != nil {
			f.Refuse(field, v.env.Explain(err))
			return
		}
		pane.Call(v.env, connections.OpSave, connections.SaveInput{Target: target(c), Title: title.Value(), Config: config}, form.Then(f, func(saved connections.Connection) {
			if !v.pick(saved.ID) {
				v.wanted = saved.ID
			}
		}))
	})
	opened.Guarded = true // but with no draft, as it may hold a secret
	if c.Enabled {
		opened.Note = t("Saving disables it, until you enable it again.")
	}
}

func (v *view) control(c connections.Status, action connections.Action) {
	const fitsAForm = 240
	if action == connections.Disable {
		v.askWhy(c, action, "")
		return
	}
	var what, warning string
	for _, fact := range c.Config.Facts() {
		what += v.env.T(fact.Label) + ": " + fact.Text + "\n"
	}
	if c.Config.Transport == connections.Stdio {
		warning = v.env.T("It starts now, and runs with your own permissions.")
	}
	if len(what) <= fitsAForm && strings.Count(what, "\n") <= 3 {
		v.askWhy(c, action, strings.TrimSpace(what+warning))
		return
	}
	// An imported connection may be a stranger's, so none of it is left out.
	pager := dialog.Page(v.env, c.Config.ServerName, dialog.Lines(what))
	pager.Accept, pager.AcceptHint = func() { v.askWhy(c, action, warning) }, string(action)
}

func (v *view) askWhy(c connections.Status, action connections.Action, note string) {
	why := form.Text(v.env.T("Note"), "").Required().Help(v.env.T("Why, for the record."))
	form.Open(v.env, c.Config.ServerName, v.env.T(string(action)), []*form.Field{why}, func(f *form.Form) {
		in := connections.ControlInput{Target: target(c.Connection), Action: action, Note: why.Value()}
		pane.Call(v.env, connections.OpControl, in, form.Then[connections.Connection](f, nil))
	}).Note = note
}

func (v *view) remove() {
	c := v.selected()
	dialog.Confirm(v.env, v.env.T("Delete %s?", c.Config.ServerName), v.env.T("Its server is stopped, and it leaves the list."),
		v.env.T("Delete it"), func() {
			pane.Ask(v.env, connections.OpControl, connections.ControlInput{Target: target(c.Connection), Action: connections.Remove}, nil)
		})
}
