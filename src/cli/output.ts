export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

/** Prints a report as JSON or as text, or its error, and returns its exit status. */
export async function present(
  report: { exitCode: number; reason: string; outcome?: string },
  json: boolean | undefined,
  render: () => Promise<void> | void,
): Promise<number> {
  if (report.outcome === "error") {
    (await import("../report/problem.js")).renderProblem(report, process.stderr);
  }
  if (json) printJson(report);
  else if (report.outcome !== "error") await render();
  return report.exitCode;
}
