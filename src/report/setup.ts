import type { DoctorReport, SetupReport } from "../setup/index.js";
import { styleFor } from "./style.js";
import { visible, visibleLines, writeLines } from "./text.js";

export function renderSetup(report: SetupReport, stream: NodeJS.WriteStream): void {
  const style = styleFor(stream);
  const actions = report.actions.flatMap(({ verb, target, summary, content }) => [
    `  ${style.name(report.dryRun ? `would ${verb}` : `${verb}d`)} ${visible(target)}: ${visible(summary)}`,
    ...(report.dryRun && content ? content.trimEnd().split(/\r?\n/) : []).map((line) =>
      style.faint(`      ${visible(line.replaceAll("\t", "  "))}`),
    ),
  ]);
  const notes = report.notes.map((note) => `${style.warn("note:")} ${visibleLines(note)}`);
  writeLines(stream, [...actions, ...notes, `${style.good("verify:")} ${report.reason}`]);
}

export function renderDoctor(report: DoctorReport, stream: NodeJS.WriteStream): void {
  const style = styleFor(stream);
  const lines = report.examined.flatMap((name) => {
    const own = report.findings.filter(({ part }) => part === name);
    if (own.length === 0) return `  ${style.good("ok     ")}  ${name}`;
    return own.flatMap(({ level, problem, fix }) => [
      `  ${level === "fault" ? style.bad("FAULT  ") : style.warn("warning")}  ${name}: ${visibleLines(problem)}`,
      `           ${style.strong("Fix:")} ${visibleLines(fix)}`,
    ]);
  });
  const lead = style[report.healthy ? "good" : "bad"]("verify:");
  writeLines(stream, [...lines, `${lead} ${report.reason}`]);
}
