package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"omicos/agent/chat"
	"omicos/agent/chat/llm"
	"omicos/internal/op"
	"omicos/internal/rpc"
)

func chatCommands(app *app) []*cobra.Command {
	command := &cobra.Command{
		Use: "chat COMMAND", Short: "Read the project's conversation, and choose its model",
		Long: "A project has one conversation, which omicos ask and the Chat pane share. Add a model in that\n" +
			"pane, or to ~/.config/omicos/config.toml:\n\n" +
			"  [[chat.models]]\n  url = \"http://localhost:11434/v1\"   # an OpenAI-compatible server\n  model = \"qwen3:32b\"\n" +
			"  # api = \"anthropic\"                 # for that format\n  # key_env = \"MY_API_KEY\"            # the variable that holds the key",
		Example: "  omicos chat models\n  omicos chat use qwen3:32b\n  omicos chat history",
	}
	command.AddCommand(newChatHistory(app), newChatModels(app), newChatUse(app), newChatStop(app))
	return []*cobra.Command{newAsk(app), command}
}

func newChatHistory(app *app) *cobra.Command {
	var in chat.HistoryInput
	command := &cobra.Command{
		Use: "history", Short: "Print the conversation", Long: "Print the last 50 messages, oldest first. This calls no model.",
		Example: "  omicos chat history --json", Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	command.Flags().StringVar(&in.Before, "before", "", "print the page before the message with this `ID`")
	command.RunE = app.onHost(func(ctx context.Context, client *rpc.Client, _ []string) error {
		return printResult(*asJSON, func(page chat.History) error {
			if page.Next != "" {
				note("for earlier messages, add --before %s", page.Next)
			}
			for _, message := range page.Messages {
				who := message.Persona.Title() + " (" + message.Model + ")"
				if message.Role == llm.User {
					who = "You"
				}
				text := message.Text
				if message.Note != "" {
					text += "\n[" + message.Note + "]"
				}
				say(os.Stdout, "%s, %s\n%s\n", who, message.At.Local().Format("2006-01-02 15:04"), strings.Trim(text, "\n"))
			}
			return nil
		})(chat.OpHistory.Call(ctx, client, in))
	})
	return command
}

func newChatModels(app *app) *cobra.Command {
	command := &cobra.Command{
		Use: "models", Short: "List your models", Long: "List the models in your settings, and mark the one that this project uses. This calls none.",
		Example: "  omicos chat models", Args: cobra.NoArgs,
	}
	asJSON := addJSONFlag(command)
	command.RunE = app.onHost(func(ctx context.Context, client *rpc.Client, _ []string) error {
		view, err := chat.OpWatch.Call(ctx, client, chat.WatchInput{})
		if err != nil {
			return err
		}
		return printResult(*asJSON, func(setup chat.Setup) error {
			if len(setup.Models) == 0 {
				note("there is no model in %s; omicos chat --help shows how to add one", setup.File)
				return nil
			}
			table := newTable()
			say(table, "\tNAME\tAPI\tURL\tKEY FROM")
			for _, model := range setup.Models {
				mark := ""
				if model.Name == setup.Chosen(view.Choice) {
					mark = "*"
				}
				say(table, "%s\t%s\t%s\t%s\t%s", mark, model.Name, model.API, model.URL, cmp.Or(model.KeyEnv, "-"))
			}
			return table.Flush()
		})(chat.OpSetup.Call(ctx, client, op.None{}))
	})
	return command
}

func newChatUse(app *app) *cobra.Command {
	var persona string
	command := &cobra.Command{
		Use: "use [MODEL]", Short: "Choose the project's model or persona", Long: "Choose the model or the persona. The project remembers both.",
		Example: "  omicos chat use qwen3:32b\n  omicos chat use --persona pi", Args: cobra.MaximumNArgs(1),
	}
	command.Flags().StringVar(&persona, "persona", "", "scientist or pi")
	command.RunE = app.onHost(func(ctx context.Context, client *rpc.Client, arguments []string) error {
		choice := chat.Choice{Model: cmp.Or(arguments...), Persona: chat.Persona(strings.ToLower(persona))}
		if choice == (chat.Choice{}) {
			return usageErrorf("name a model, or give --persona")
		}
		_, err := chat.OpChoose.Call(ctx, client, choice)
		return err
	})
	return command
}

func newChatStop(app *app) *cobra.Command {
	return &cobra.Command{
		Use: "stop", Short: "Stop the reply that is being written", Example: "  omicos chat stop", Args: cobra.NoArgs,
		Long: "Stop the reply that is being written, withdraw its request, and interrupt any code that it started.",
		RunE: app.onHost(func(ctx context.Context, client *rpc.Client, _ []string) error {
			_, err := chat.OpStop.Call(ctx, client, op.None{})
			return err
		}),
	}
}
