// Medians, spread and Markdown tables.

function quantile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  const below = sorted[Math.floor(at)];
  return below + (sorted[Math.ceil(at)] - below) * (at % 1);
}

export const median = (values) => quantile(values, 0.5);

export const figure = (value) =>
  value < 100 ? value.toFixed(1) : Math.round(value).toLocaleString("en");

/** The median, and in brackets the quartiles, in the given unit. */
export function spread(values, unit = 1) {
  const [low, middle, high] = [0.25, 0.5, 0.75].map((it) => figure(quantile(values, it) / unit));
  return values.length > 1 ? `${middle} (${low}–${high})` : middle;
}

export const verdict = (target, met) => `${target}: ${met ? "met" : "**missed**"}`;

export function table(head, rows) {
  const lines = [head, head.map(() => "---"), ...rows];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
