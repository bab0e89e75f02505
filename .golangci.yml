version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, unconvert, usestdlibvars, wastedassign]
  settings:
    errorlint:
      errorf: false
    # Imports point down: cmd, then ui and host, then features, then kernel and store, then internal.
    depguard:
      rules:
        internal:
          files: ["${base-path}/internal/**"]
          list-mode: lax
          allow: [omicos/internal]
          deny: [{ pkg: omicos/, desc: internal imports nothing above it }]
        kernel:
          files: ["${base-path}/kernel/**"]
          list-mode: lax
          allow: [omicos/internal, omicos/kernel]
          deny: [{ pkg: omicos/, desc: kernel imports only internal }]
        store:
          files: ["${base-path}/store/**"]
          list-mode: lax
          allow: [omicos/internal, omicos/store]
          deny: [{ pkg: omicos/, desc: store imports only internal }]
        features:
          files: ["$all", "!${base-path}/cmd/**", "!${base-path}/ui/**", "!${base-path}/host/**", "!${base-path}/e2e/**", "!${base-path}/bench/**", "!${base-path}/scripts/**"]
          deny:
            - { pkg: omicos/cmd, desc: features do not import the layers above them }
            - { pkg: omicos/ui, desc: features do not import the layers above them }
            - { pkg: omicos/host, desc: features do not import the layers above them }
        ui:
          files: ["${base-path}/ui/**"]
          deny:
            - { pkg: omicos/cmd, desc: ui is below cmd }
            - { pkg: omicos/host, desc: ui reaches the host only through a client }
        host:
          files: ["${base-path}/host/**"]
          deny:
            - { pkg: omicos/cmd, desc: host is below cmd }
            - { pkg: omicos/ui, desc: host knows no screen }
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [omicos]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
