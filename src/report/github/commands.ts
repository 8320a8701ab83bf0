import { Defuser, defused } from "./defuse.js";

type Stream = NodeJS.WriteStream;

/** For each guarded stream, the way to write to it that the runner still obeys. */
const direct = new WeakMap<Stream, (line: string) => void>();

/** From now on nothing that is written to the stream, by any code, is a workflow command. */
export function guard(stream: Stream, json = false): void {
  const write = stream.write.bind(stream) as (chunk: Uint8Array, ...rest: unknown[]) => boolean;
  let defuser = new Defuser(json);
  let midLine = false;
  stream.write = (chunk: Uint8Array | string, ...rest: unknown[]): boolean => {
    const bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
    if (bytes.length > 0) midLine = bytes.at(-1) !== 0x0a;
    return write(defuser.push(bytes), ...rest);
  };
  direct.set(stream, (line) => {
    write(Buffer.from(`${midLine ? "\n" : ""}${line}\n`));
    defuser = new Defuser(json);
    midLine = false;
  });
}

export type Properties = Record<string, string | number | undefined>;

function escaped(text: string, special: RegExp): string {
  return defused(text).replace(special, encodeURIComponent);
}

/** Gives the runner a command, through a stream that `guard` has seen. */
export function command(
  stream: Stream,
  name: string,
  message = "",
  properties: Properties = {},
): void {
  const pairs = Object.entries(properties)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${escaped(`${value}`, /[%\r\n:,]/g)}`);
  const head = pairs.length > 0 ? `${name} ${pairs.join(",")}` : name;
  direct.get(stream)?.(`::${head}::${escaped(message, /[%\r\n]/g)}`);
}
