// Tests must behave alike by hand, in CI and inside a git hook, whatever the user's git settings.

const INHERITED =
  /^(GIT_|GITHUB_|GITLAB_|VERIFY_(SKIP|BASE)$|HUSKY$|VIRTUAL_ENV$|CI$|CI_|(FORCE|NO)_COLOR$)/;

for (const name of Object.keys(process.env)) if (INHERITED.test(name)) delete process.env[name];

Object.assign(process.env, {
  // Git for Windows knows this name too.
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.com",
});
