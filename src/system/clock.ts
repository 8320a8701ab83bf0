let suspendedMs = 0;

/** Milliseconds on a clock that stands still while the gate is suspended with Ctrl-Z. */
export function now(): number {
  return performance.now() - suspendedMs;
}

export function whileClockStands(block: () => void): void {
  const from = performance.now();
  block();
  suspendedMs += performance.now() - from;
}

/** Calls `action` after `ms` on that clock. Returns a function that cancels it. */
export function after(ms: number, action: () => void): () => void {
  const deadline = now() + ms;
  const fire = (): void => {
    if (now() < deadline) timer = setTimeout(fire, deadline - now());
    else action();
  };
  let timer = setTimeout(fire, ms);
  return () => clearTimeout(timer);
}

/** Unlike `AbortSignal.timeout`, it outlives a garbage collection inside `AbortSignal.any`. */
export function timeLimit(ms: number): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), ms).unref();
  return controller.signal;
}
