import { blockDecision, type Client, systemMessage } from "./client.js";
import { readUsual } from "./tools.js";

const events = { turn: "BeforeAgent", tool: "BeforeTool", stop: "AfterAgent" };

/** It has an `ask`, but a headless run hangs on it. */
export const gemini: Client = {
  name: "gemini",
  title: "Gemini CLI",
  settings: ".gemini/settings.json",
  events,
  timeout: { key: "timeout", unitMs: 1, defaultMs: 60_000 },
  skipsGitHooks: true,
  read: (payload) => readUsual(payload, events),
  deny: (reason) => ({ decision: "deny", reason }),
  block: blockDecision,
  tell: systemMessage,
};
