// Who listens at which port or socket, and what that means for those who ask for the same.
export const placeAt = (address: string): string =>
  /^\d+$/.test(address) ? `port ${address}` : address;

/** tsx tries to reach a parent of its own, whether there is one or not. */
const OF_TSX = /[\\/]tsx-[^\\/]+[\\/]\d+\.pipe$/;

export class Ports {
  /** The test files that listen at each address, and `""` for all else. */
  readonly #listeners = new Map<string, Set<string>>();
  /** A test file that asked for each address. */
  readonly #binders = new Map<string, string>();

  listen(address: string, file = ""): void {
    this.#listeners.set(address, (this.#listeners.get(address) ?? new Set<string>()).add(file));
  }

  /** Returns another test file that has asked for the address. */
  bind(address: string, file: string): string | undefined {
    const other = this.#binders.get(address);
    this.#binders.set(address, file);
    return other === file ? undefined : other;
  }

  /** Whose server a connection of that test file, or of the rest of the command, leads to. */
  serverAt(address: string, file = ""): "own" | "another file's" | "unknown" {
    const listeners = this.#listeners.get(address);
    if (!listeners) return OF_TSX.test(address) ? "own" : "unknown";
    return listeners.has(file) || listeners.has("") ? "own" : "another file's";
  }
}
