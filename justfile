# List the recipes.
default:
    @just --list

# Build the static binary, bin/omicos.
build:
    CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o bin/omicos ./cmd/omicos

# Build the release archives for Linux and macOS, in dist.
dist:
    scripts/dist

# Set up the test environments and run the tests.
test *arguments:
    scripts/test {{arguments}}

# Run every linter.
lint:
    scripts/lint

# Time omicos beside its peers and the bare interpreter.
bench *cases: build
    scripts/bench bin/omicos {{cases}}

# Write the command, tool and key references again.
docs:
    go test ./cmd/cli ./ui -run Reference -update
