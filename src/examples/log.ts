import { closeSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, type Store } from "../store/store.js";
import { Tail } from "../tail.js";

const HEAD_BYTES = 2 ** 20;

/** An example's log: the start of its output as it comes, and after that only the end. */
export class CappedLog {
  readonly #path: string;
  readonly #fd: number | undefined;
  #whole: boolean;
  #room = HEAD_BYTES;
  #tail: Tail | undefined;

  /** `path` is from the config's folder. */
  constructor(store: Store, path: string) {
    this.#path = path;
    this.#fd = attempt(() => openSync(join(store.home, path), "w"));
    this.#whole = this.#fd !== undefined;
  }

  add(chunk: Buffer): void {
    const head = chunk.subarray(0, this.#room);
    this.#room -= head.length;
    if (head.length > 0) this.#write(head);
    if (head.length === chunk.length) return;
    this.#tail ??= new Tail();
    this.#tail.push(chunk.subarray(head.length));
  }

  /** There is no `log` if it could not be written. */
  close(): { log?: string; cutBytes?: number } {
    const { kept, cutBytes = 0 } = this.#tail?.read() ?? {};
    if (cutBytes > 0) this.#write(`\n[verify: ${cutBytes} bytes of output are left out here]\n`);
    if (kept) this.#write(kept);
    attempt(() => closeSync(this.#fd as number));
    return { ...(this.#whole && { log: this.#path }), ...(cutBytes > 0 && { cutBytes }) };
  }

  #write(data: Buffer | string): void {
    this.#whole &&= attempt(() => writeFileSync(this.#fd as number, data) ?? true) ?? false;
  }
}
