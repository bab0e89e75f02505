package chat

import (
	"cmp"
	"os"
	"strconv"

	"omicos/agent/chat"
	"omicos/internal/config"
	"omicos/internal/op"
	"omicos/ui/dialog"
	"omicos/ui/form"
	"omicos/ui/pane"
	"omicos/ui/theme"
)

func (p *Pane) choose(choice chat.Choice) { pane.Ask(p.env, chat.OpChoose, choice, nil) }

func (p *Pane) pickPersona() {
	option := func(key, label string, persona chat.Persona) dialog.Option {
		return dialog.Option{Key: key, Label: label, Run: func() { p.choose(chat.Choice{Persona: persona}) }}
	}
	dialog.Choose(p.env, p.env.T("Persona"), p.env.T("Both read the text of the one conversation."),
		option("s", p.env.T("Scientist: works in your kernels and notebooks"), chat.Scientist),
		option("p", p.env.T("PI: reads your Wisp Science projects, and only advises"), chat.PI))
}

// pickModel reads the settings again, since they may have been edited.
func (p *Pane) pickModel() {
	p.loadSetup(func() {
		switch {
		case p.problem != "":
			return
		case p.noModel():
			p.pickProvider()
			return
		}
		var items []dialog.Item
		for _, model := range p.setup.Models {
			item := dialog.Item{Mark: "  ", Label: model.Name, Detail: model.URL, Pick: func() { p.choose(chat.Choice{Model: model.Name}) }}
			if model.Name == p.setup.Chosen(p.view.Choice) {
				item.Mark = p.env.Paint(theme.Marker, "● ")
			}
			items = append(items, item)
		}
		dialog.Pick(p.env, p.env.T("Models"), append(items, dialog.Item{Mark: "+ ", Label: p.env.T("Add a model"), Pick: p.pickProvider}))
	})
}

func (p *Pane) pickProvider() {
	option := func(key, label string, start config.Model) dialog.Option {
		return dialog.Option{Key: key, Label: label, Run: func() { p.addModel(label, start) }}
	}
	const local = 32_768
	dialog.Choose(p.env, p.env.T("Add a model"), p.env.T("Where does it run? Your questions, and all that it reads in the project, go there."),
		option("o", "Ollama", config.Model{URL: "http://localhost:11434/v1", ContextTokens: local}),
		option("l", "llama.cpp", config.Model{URL: "http://localhost:8080/v1", ContextTokens: local}),
		option("v", "vLLM", config.Model{URL: "http://localhost:8000/v1", ContextTokens: local}),
		option("d", "DeepSeek", config.Model{URL: "https://api.deepseek.com/v1", KeyEnv: "DEEPSEEK_API_KEY"}),
		option("a", "Anthropic", config.Model{API: config.Anthropic, URL: "https://api.anthropic.com", KeyEnv: "ANTHROPIC_API_KEY", Images: true}),
		option("c", p.env.T("Another OpenAI-compatible server"), config.Model{}))
}

func (p *Pane) addModel(provider string, model config.Model) {
	t := p.env.T
	name := form.Text(t("Model"), "").Required().Help(t("The name that the server knows it by."))
	address := form.Text(t("URL"), model.URL).Required().Example("http://gpu01:8000/v1")
	key := form.Text(t("Key's variable"), model.KeyEnv).Placeholder(t("none")).Help(t("The name of the environment variable that holds the key, not the key itself."))
	size := form.Text(t("Context"), strconv.Itoa(cmp.Or(model.ContextTokens, chat.DefaultContextTokens))).Help(t("In tokens, as the server is set. Older messages are left out to fit."))
	images := form.Toggle(t("Sees images"), model.Images).Help(t("Sends it the figures that its code draws."))
	form.Open(p.env, provider, t("add"), []*form.Field{name, address, key, size, images}, func(f *form.Form) {
		var ok bool
		if model.ContextTokens, ok = f.Int(size); !ok {
			return
		}
		model.Model, model.URL, model.KeyEnv, model.Images = name.Value(), address.Value(), key.Value(), images.On()
		added := model
		pane.Go(p.env, func() (op.None, error) { return op.None{}, config.AddModel(added) }, form.Then(f, func(op.None) {
			p.loadSetup(nil)
			p.choose(chat.Choice{Model: added.Model})
			if p.reading = false; added.KeyEnv != "" && os.Getenv(added.KeyEnv) == "" {
				p.env.Warn("%s is not set. Export it in your shell, and start the workbench again.", added.KeyEnv)
			}
		}))
	})
}
