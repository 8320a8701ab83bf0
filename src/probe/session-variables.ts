// An agent's shell, a terminal and a git hook share receipts, though their variables differ.

/** Each observed process compiles these, which takes twice as long for a pattern that ignores case. */
function anyOf(names: string): Pick<RegExp, "test"> {
  const pattern = new RegExp(`^(?:${names.toUpperCase().split(/\s+/).join("|")})$`);
  return { test: (name) => pattern.test(name.toUpperCase()) };
}

/** The gate, a shell or a launcher sets these, so their values in the gate say nothing. */
export const SET_ON_THE_WAY = anyOf(
  `PATH PWD OLDPWD INIT_CWD _ SHLVL NODE VERIFY_.* npm_(package|lifecycle)_.* npm_command
  npm_(node_)?execpath npm_config_(user_agent|update_notifier) NODE_TEST_(CONTEXT|WORKER_ID)`,
);

/** These count only where the project's own code asks for them. An active Python environment is part of the install. */
export const OF_THE_SESSION = anyOf(
  `GIT_.* npm_.* PNPM_.* YARN_.* BERRY_.* COREPACK_.* NVM_.* FNM_.* VOLTA_.* ASDF_.* _*MISE_.* HUSKY.*
  TERM.* COLOR.* (FORCE|NO)_(COLOR|HYPERLINK)S? CLICOLOR.* NODE_DISABLE_COLORS LS_?COLORS COLUMNS LINES
  TTY GPG_.* SSH_.* TMUX.* STY ITERM_.* LC_TERMINAL.* KITTY_.* WEZTERM_.* ALACRITTY_.* GHOSTTY_.* WT_.*
  VTE_.* KONSOLE_.* ConEmu.* WINDOWID (WAYLAND_)?DISPLAY XDG_(SESSION_.*|RUNTIME_DIR) DBUS_.* XPC_.*
  __CF.* SECURITYSESSIONID SHELL PS[1-4] PROMPT.* HIST.* ZSH.* ZDOTDIR BASH.* LESS.* (MAN)?PAGER
  MANPATH INFOPATH EDITOR VISUAL BROWSER VSCODE_.* ELECTRON_.* JETBRAINS_.* IDEA_.* N?VIM.* ZED_.*
  INSIDE_EMACS (AI_)?AGENT CLAUDE.* CODEX_.* CURSOR_.* GEMINI_CLI.* COPILOT_.* OPENCODE.* AUGMENT_.*
  GOOSE_.* REPL_ID GH_PAGER VIRTUAL_ENV(_PROMPT)? _OLD_(VIRTUAL|FISH)_.*`,
);

/** The project's own code may tell any two values apart. To all other code these are one input. */
export const OF_THE_LOCALE = anyOf("LANG LC_(ALL|CTYPE|COLLATE|MESSAGES|MONETARY|NUMERIC|TIME)");
