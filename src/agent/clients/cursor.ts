import { type AgentEvent, type Client, type Payload, textOf } from "./client.js";
import { readUsual, toolEvent } from "./tools.js";

const events = { turn: "beforeSubmitPrompt", tool: "preToolUse", stop: "stop" };

function eventOf(payload: Payload): AgentEvent {
  if (payload.hook_event_name === "beforeShellExecution") return toolEvent("Shell", payload);
  const { event } = readUsual(payload, events);
  // The person pressed stop, or the model failed: nobody is claiming to be done.
  return event.kind === "stop" && payload.status !== "completed" ? { kind: "other" } : event;
}

export const cursor: Client = {
  name: "cursor",
  title: "Cursor",
  settings: ".cursor/hooks.json",
  events,
  timeout: { key: "timeout", unitMs: 1000, defaultMs: 60_000 },
  capIn: ({ loop_limit: limit = 5 }) => (typeof limit === "number" ? limit : undefined),
  read: (payload) => ({
    event: eventOf(payload),
    session: textOf(payload.conversation_id) ?? textOf(payload.session_id),
    cwd: textOf(payload.cwd),
    roots: [payload.workspace_roots].flat().flatMap((root) => textOf(root) ?? []),
  }),
  deny: (reason) => ({ permission: "deny", user_message: reason, agent_message: reason }),
  block: (reason) => ({ followup_message: reason }),
};
