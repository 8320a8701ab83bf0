// Plays Claude Code: gives its events to the commands that init installed for them.

/** Any other answer stops the agent, asks the person or says that the work is not verified. */
const hasNoObjection = (stdout) => ["", "{}"].includes(stdout.trim());

function event(repo, hook_event_name, fields) {
  const { hooks } = JSON.parse(repo.read(".claude/settings.json"));
  const session = { session_id: "bench", cwd: repo.dir, transcript_path: "/none/chat.jsonl" };
  return {
    label: `the agent's ${hook_event_name}`,
    argv: ["sh", "-c", hooks[hook_event_name][0].hooks[0].command],
    cwd: repo.dir,
    env: { ...repo.place.env, CLAUDE_PROJECT_DIR: repo.dir },
    input: JSON.stringify({ ...session, permission_mode: "default", hook_event_name, ...fields }),
    accepts: hasNoObjection,
  };
}

export const turnStart = (repo) => event(repo, "UserPromptSubmit", { prompt: "Go on." });
export const toolCall = (repo, tool_name, tool_input) =>
  event(repo, "PreToolUse", { tool_name, tool_input });
export const stop = (repo) => event(repo, "Stop", { stop_hook_active: false });
