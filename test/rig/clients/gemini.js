// How Gemini CLI is started against a scripted model, and the part of the Gemini API that it needs.
const PARTS = {
  say: (text) => ({ text }),
  run: (command) => ({ functionCall: { name: "run_shell_command", args: { command } } }),
  write: ({ path, line }) => ({
    functionCall: { name: "write_file", args: { file_path: path, content: `${line}\n` } },
  }),
};

export const gemini = {
  /** The files of its home folder, its environment and its arguments. */
  launch: (url, _repo, prompt) => ({
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
      }),
    },
    env: {
      GEMINI_API_KEY: "dummy",
      GOOGLE_GEMINI_BASE_URL: url,
      // Otherwise it loads a second time, only to have a larger heap.
      GEMINI_CLI_NO_RELAUNCH: "true",
      GEMINI_CLI_TRUST_WORKSPACE: "true",
    },
    args: ["--model", "gemini-2.5-flash", "--approval-mode", "yolo", "--prompt", prompt],
  }),

  endpoint: /:streamGenerateContent\b/,

  events: (kind, value) => [
    {
      candidates: [
        { finishReason: "STOP", content: { role: "model", parts: [PARTS[kind](value)] } },
      ],
    },
  ],

  /** What is new to the model in a request: all that follows its own last message or call. */
  news({ contents, systemInstruction }) {
    const own = contents.findLastIndex(({ role }) => role === "model");
    const parts = [...(own < 0 ? [systemInstruction] : []), ...contents.slice(own + 1)].flatMap(
      (it) => it.parts,
    );
    return parts.map(({ text, functionResponse }) => text ?? functionResponse.response);
  },
};
