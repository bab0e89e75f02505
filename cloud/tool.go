package cloud

import (
	"omicos/internal/config"
	"omicos/internal/op"
)

// Status is all that an agent learns of the store.
type Status struct {
	LoggedIn  bool   `json:"loggedIn"`
	Server    string `json:"server"`
	HowToOpen string `json:"howToOpen"`
}

// Tool is the only one: agents cannot log in or buy.
var Tool = op.Def[op.None, Status]{
	Name: "omicos_cloud_store", Class: op.Read, Tool: true, Toolset: "cloud",
	Summary: "Say whether the owner is logged in to the optional cloud store, and how they can open it. Uses no network.",
}

// Service is the package's part of a host.
type Service struct{}

// Register adds the tool.
func (Service) Register(r op.Registry) {
	Tool.Handle(r, func(call op.Call, _ op.None) (Status, error) {
		client, err := New(call.Settings.Cloud.Base, config.UserState(), false)
		if err != nil {
			return Status{}, err
		}
		account, err := client.Account()
		return Status{account.User != nil, account.Server, "The owner runs omicos cloud, or picks Store in the workbench's palette. No local feature needs it."}, err
	})
}
