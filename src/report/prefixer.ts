/** A longer line is broken, so that a check that never ends its line cannot fill the memory. */
export const LONGEST_LINE_BYTES = 64 * 1024;

const NEWLINE = 0x0a;
const RETURN = 0x0d;
const LINE_END = Buffer.from("\n");
const BLOCK_BYTES = 64 * 1024;

/** Whether a byte is the second or a later one of a UTF-8 character. */
export function continuesCharacter(byte: number | undefined): boolean {
  return byte !== undefined && (byte & 0xc0) === 0x80;
}

/** Turns one check's chunks into whole lines, each with a prefix. */
export class Prefixer {
  private readonly prefixBytes: number;
  /** The prefix four bytes at a time: with short lines, copying it is most of the work. */
  private readonly words: Int32Array;
  private readonly block: Buffer;
  private held: Buffer = Buffer.alloc(0);

  constructor(prefix: string) {
    this.prefixBytes = Buffer.byteLength(prefix);
    const padded = Buffer.from(`${prefix}   `);
    this.words = Int32Array.from({ length: Math.ceil(this.prefixBytes / 4) }, (_, index) =>
      padded.readInt32LE(index * 4),
    );
    this.block = Buffer.allocUnsafe(BLOCK_BYTES + LONGEST_LINE_BYTES + 2 * padded.length);
  }

  /** The lines that this chunk completes, in blocks to be written one straight after another. */
  push(chunk: Uint8Array): Buffer[] {
    const blocks: Buffer[] = [];
    let rest = Buffer.concat([this.held, chunk]);
    for (;;) {
      let end = rest.lastIndexOf(NEWLINE, LONGEST_LINE_BYTES) + 1;
      if (end > 0) this.prefix(rest.subarray(0, end), blocks);
      else if (rest.length > LONGEST_LINE_BYTES) {
        end = LONGEST_LINE_BYTES;
        while (end > LONGEST_LINE_BYTES - 3 && continuesCharacter(rest[end])) end--;
        this.prefix(Buffer.concat([rest.subarray(0, end), LINE_END]), blocks);
      } else break;
      rest = rest.subarray(end);
    }
    this.held = rest;
    return blocks;
  }

  /** The last line, if the check did not end it. */
  flush(): Buffer[] {
    return this.held.length === 0 ? [] : this.push(LINE_END);
  }

  private prefix(lines: Buffer, blocks: Buffer[]): void {
    const { block, words, prefixBytes } = this;
    const view = new DataView(block.buffer, block.byteOffset, block.length);
    const length = lines.length;
    let from = 0;
    while (from < length) {
      let to = 0;
      while (from < length && to < BLOCK_BYTES) {
        for (let word = 0; word < words.length; word++) {
          view.setInt32(to + word * 4, words[word] as number, true);
        }
        to += prefixBytes;
        for (;;) {
          const byte = lines[from++] as number;
          block[to++] = byte;
          if (byte > RETURN) continue;
          // A progress bar's lone \r would overwrite the prefix, so it gets one again.
          if (byte === NEWLINE || (byte === RETURN && lines[from] !== NEWLINE)) break;
        }
      }
      blocks.push(Buffer.from(block.subarray(0, to)));
    }
  }
}
