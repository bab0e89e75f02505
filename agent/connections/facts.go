package connections

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"omicos/internal/human"
	"omicos/internal/op"
)

// Fact is one thing to tell a person of a connection. Its text is safe for a terminal, and may have several lines.
type Fact struct{ Label, Text string }

func facts(all ...Fact) []Fact {
	for i := range all {
		all[i].Text = strings.ReplaceAll(human.Visible(all[i].Text), "\t", `\t`)
	}
	return slices.DeleteFunc(all, func(fact Fact) bool { return fact.Text == "" })
}

// Facts are all that enabling the connection would start or send.
func (c Config) Facts() []Fact {
	address, references := strings.ReplaceAll(c.Address(), "\n", `\n`), strings.Join(c.References().Spelled(), "\n")
	if c.Transport == HTTP {
		return facts(Fact{"URL", address}, Fact{"Headers", references})
	}
	return facts(Fact{"Command", address}, Fact{"Variables", references})
}

// Facts describe the connection in full.
func (s Status) Facts() []Fact {
	return slices.Concat(facts(Fact{"Title", s.Title}, Fact{"Status", string(s.State)}, Fact{"Problem", s.Problem}), s.Config.Facts(), facts(
		Fact{"Time limit", human.Duration(time.Duration(s.Config.TimeoutMs) * time.Millisecond)},
		Fact{"Revision", fmt.Sprint(s.Revision)}, Fact{"Note", s.Note}, Fact{"Tools", strings.Join(s.Tools, "\n")},
	))
}

// Find returns the connection with that server name or ID.
func (o Overview) Find(name string) (Status, error) {
	for _, status := range o.Connections {
		if status.Config.ServerName == name || status.ID == name {
			return status, nil
		}
	}
	return Status{}, op.Errorf(op.NotFound, "there is no connection called %q; omicos connection list shows them", name)
}
