export type Provider = "github" | "gitlab";

export function provider(): Provider | undefined {
  if (process.env.GITHUB_ACTIONS === "true") return "github";
  return process.env.GITLAB_CI === "true" ? "gitlab" : undefined;
}
