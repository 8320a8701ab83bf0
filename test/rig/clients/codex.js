// How Codex is started against a scripted model, and the part of the Responses API that it needs.
const ITEMS = {
  say: (text) => ({ type: "message", role: "assistant", content: [{ type: "output_text", text }] }),
  run: (cmd, id) => ({
    type: "function_call",
    call_id: id,
    name: "exec_command",
    // A login shell would reset the PATH, and could lose Node.
    arguments: JSON.stringify({ cmd, login: false }),
  }),
  write: ({ path, line }, id) => ({
    type: "custom_tool_call",
    call_id: id,
    name: "apply_patch",
    input: `*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\n`,
  }),
};

export const codex = {
  /** The files of its home folder, its environment and its arguments. */
  launch: (url, repo, prompt) => ({
    files: {
      ".codex/config.toml": `
model = "gpt-5.5"
model_provider = "scripted"
approval_policy = "never"
features.plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"

[projects.${JSON.stringify(repo)}]
trust_level = "trusted"
`,
    },
    env: { SCRIPTED_KEY: "dummy" },
    // Otherwise a person has to trust each hook in /hooks first.
    args: ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write", prompt],
  }),

  endpoint: /^\/v1\/responses$/,

  events: (kind, value, id) => [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item: ITEMS[kind](value, id) },
    { type: "response.completed", response: { id } },
  ],

  /** What is new to the model in a request: all that follows its own last message or call. */
  news({ input }) {
    const own = input.findLastIndex(
      ({ role, type }) => role === "assistant" || /_call$/.test(type),
    );
    return input.slice(own + 1).map(({ content, output }) => content ?? output);
  },
};
