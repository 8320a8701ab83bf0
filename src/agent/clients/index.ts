import { claude } from "./claude.js";
import type { Client, ClientName, Payload } from "./client.js";
import { codex } from "./codex.js";
import { copilot } from "./copilot.js";
import { cursor } from "./cursor.js";
import { gemini } from "./gemini.js";

export const CLIENTS: Record<ClientName, Client> = { claude, codex, cursor, gemini, copilot };

export function clientNamed(name: string | undefined): Client | undefined {
  return Object.values(CLIENTS).find((client) => client.name === name);
}

/** The payload outranks `--client`, because some clients run the hooks written for another. */
export function senderOf(payload: Payload, named: Client | undefined): Client {
  const event = payload.hook_event_name;
  const speaks = ({ events }: Client): boolean => Object.values(events).some((it) => it === event);
  if ("cursor_version" in payload) return cursor;
  if (speaks(gemini)) return gemini;
  if ("turn_id" in payload) return codex;
  if ("sessionId" in payload || "timestamp" in payload) return copilot;
  if (speaks(claude)) return named === codex ? codex : claude;
  return named ?? claude;
}
