import { claude } from "./claude.js";
import { blockDecision, type Client, systemMessage } from "./client.js";

/** Claude's protocol, except that a tool simply runs when the answer is `ask`. */
export const codex: Client = {
  name: "codex",
  title: "Codex",
  settings: ".codex/hooks.json",
  events: claude.events,
  timeout: claude.timeout,
  read: claude.read,
  deny: claude.deny,
  block: blockDecision,
  tell: systemMessage,
};
