package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"omicos/internal/atomicfile"
)

// The wire formats of model servers.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
)

// Chat is the [chat] table. Only its file's name goes to the host, which reads
// it at each use, so that a model added now needs no new connection.
type Chat struct {
	File   string  `toml:"-" json:"file,omitempty"`
	Models []Model `toml:"models" json:"-"`
	// MCPSecrets are the variables that MCP connections may refer to.
	MCPSecrets []string `toml:"mcp_secret_env_names" json:"-"`
}

// Model is one [[chat.models]] table.
type Model struct {
	Name string `toml:"name,omitempty" json:"name"`
	// API is OpenAI, the default, or Anthropic.
	API   string `toml:"api,omitempty" json:"api"`
	URL   string `toml:"url" json:"url"`
	Model string `toml:"model" json:"model"`
	// KeyEnv names the variable that holds the key. Without it, no key is sent.
	KeyEnv        string `toml:"key_env,omitempty" json:"keyEnv,omitempty"`
	ContextTokens int    `toml:"context_tokens,omitzero" json:"contextTokens,omitzero"`
	ReplyTokens   int    `toml:"reply_tokens,omitzero" json:"replyTokens,omitzero"`
	// Images says that the model can look at figures.
	Images bool `toml:"images,omitempty" json:"images,omitzero"`
	// Toolsets narrows the tools that the Scientist gets.
	Toolsets []string `toml:"toolsets,omitempty" json:"toolsets,omitempty"`
}

// Secrets names the variables that no kernel may get.
func (c Chat) Secrets() []string {
	names := slices.Clone(c.MCPSecrets)
	for _, model := range c.Models {
		if model.KeyEnv != "" {
			names = append(names, model.KeyEnv)
		}
	}
	return names
}

// Current reads the table as it is now, and checks it.
func (c Chat) Current() (Chat, error) {
	var file struct{ Chat Chat }
	_, err := toml.DecodeFile(c.File, &file)
	if err == nil {
		err = file.Chat.check()
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Chat{File: c.File}, fmt.Errorf("%s: %w", c.File, err)
	}
	file.Chat.File = c.File
	return file.Chat, nil
}

// check also fills in defaults. Its errors repeat no value, since a key may have been put in the wrong place.
func (c Chat) check() error {
	if slices.ContainsFunc(c.Secrets(), func(name string) bool { return !NamesVariable(name) }) {
		return errors.New("key_env and mcp_secret_env_names take the name of an environment variable, such as DEEPSEEK_API_KEY, not its value")
	}
	for i := range c.Models {
		m := &c.Models[i]
		m.Name, m.API = cmp.Or(m.Name, m.Model), cmp.Or(m.API, OpenAI)
		address, err := url.Parse(m.URL)
		switch {
		case m.Model == "":
			return errors.New("each of chat.models needs model, the name that its server knows it by")
		case m.API != OpenAI && m.API != Anthropic:
			return fmt.Errorf("the api of %s must be openai or anthropic", m.Name)
		case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
			return fmt.Errorf("the url of %s must be like http://localhost:11434/v1", m.Name)
		case address.User != nil || address.RawQuery != "":
			return fmt.Errorf("the url of %s may hold no password or query; name a key with key_env", m.Name)
		case m.ContextTokens < 0 || m.ReplyTokens < 0:
			return fmt.Errorf("context_tokens and reply_tokens of %s are numbers above zero", m.Name)
		case slices.ContainsFunc(c.Models[:i], func(other Model) bool { return other.Name == m.Name }):
			return fmt.Errorf("two models are called %s; give one another name", m.Name)
		}
	}
	return nil
}

// NamesVariable reports whether text is a variable's name, and not a key that could pass for one, such as hf_ and 34 letters.
func NamesVariable(text string) bool {
	return isVariableName(text) && (len(text) < 24 || text == strings.ToUpper(text))
}

// AddModel appends a model to the user's file, and leaves the rest as it was written.
func AddModel(model Model) error {
	path := UserFile()
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	table, err := toml.Marshal(model)
	if err != nil {
		return err
	}
	text := bytes.TrimLeft(slices.Concat(old, []byte("\n[[chat.models]]\n"), table), "\n")
	var file struct{ Chat Chat }
	if err := toml.Unmarshal(text, &file); err != nil {
		return fmt.Errorf("cannot add to %s safely (%w); add the model yourself", path, err)
	}
	if err := file.Chat.check(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, text, 0o600)
}
