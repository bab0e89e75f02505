# shellcheck shell=bash
# Functions for the shell of a test.

# await COMMAND... repeats a command until it succeeds.
await() {
	local deadline=$((SECONDS + 90))
	until "$@"; do
		((SECONDS < deadline)) || { echo "gave up waiting for $*" >&2 && return 1; }
		sleep 0.05
	done
}

# holds FILTER ARGUMENT... is true if a jq filter is, of what omicos prints.
holds() { omicos "${@:2}" --json | jq -e "$1" >/dev/null; }

# made ARGUMENT... prints the ID of what a command makes.
made() { omicos "$@" --json | jq -r .id; }

# fails COMMAND... is true if the command is not.
fails() { ! "$@"; }

# agent_calls TOOL JSON [FILE] connects an agent that stays until the test ends. The file gets its answers.
agent_calls() {
	(
		trap '' HUP
		# shellcheck disable=SC2154 # the test defines it
		exec 3<"$until_the_end"
		{
			jq -nc --arg tool "$1" --argjson arguments "$2" '{jsonrpc: "2.0"} + (
				{id: 1, method: "initialize", params: {protocolVersion: "2025-06-18", capabilities: {}, clientInfo: {name: "helper", version: "1"}}},
				{method: "notifications/initialized"},
				{id: 2, method: "tools/call", params: {name: $tool, $arguments}})'
			cat <&3
		} | setsid omicos mcp --toolsets all >"${3:-/dev/null}" &
	) &>/dev/null </dev/null
}

# agent_asks TOOL JSON has an agent call a tool that needs approval, and prints the ID of its request.
agent_asks() {
	local before
	before=$(omicos approvals --json | jq '.waiting | length')
	agent_calls "$@"
	await holds ".waiting | length > $before" approvals
	omicos approvals --json | jq -r '.waiting[-1].id'
}

# notebook FILE CODE... writes a Python notebook, whose first cell holds the parameters.
notebook() {
	jq -n '{nbformat: 4, nbformat_minor: 4, metadata: {kernelspec: {name: "python3", display_name: "Python 3", language: "python"}},
		cells: [$ARGS.positional | to_entries[] | {cell_type: "code", source: .value, outputs: [], execution_count: null,
			metadata: (if .key == 0 then {tags: ["parameters"]} else {} end)}]}' --args "${@:2}" >"$1"
}
