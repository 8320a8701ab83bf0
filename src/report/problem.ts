import { type Style, styleFor } from "./style.js";
import { visibleLines, writeLines } from "./text.js";

export interface Problem {
  reason: string;
  next?: string;
}

/** What happened, then any details, and last what to do. */
export function problemLines(problem: Problem, style: Style, details: string[] = []): string[] {
  const next = problem.next ? [`${style.strong("Next:")} ${visibleLines(problem.next)}`] : [];
  return [`${style.bad("verify:")} ${visibleLines(problem.reason)}`, ...details, ...next];
}

export function renderProblem(problem: Problem, stream: NodeJS.WriteStream): void {
  writeLines(stream, problemLines(problem, styleFor(stream)));
}
