import { posix } from "node:path";
import { withOperands, without } from "../arguments.js";
import type { Failed } from "../report.js";
import { each, FIXES, type Tool } from "../tool.js";

const language = "go";
const GOLANGCI =
  "brew install golangci-lint, or go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@latest";
const LINTERS = {
  staticcheck: "honnef.co/go/tools/cmd/staticcheck",
  golint: "golang.org/x/lint/golint",
  revive: "github.com/mgechev/revive",
  errcheck: "github.com/kisielk/errcheck",
  ineffassign: "github.com/gordonklaus/ineffassign",
  gosec: "github.com/securego/gosec/v2/cmd/gosec",
};

/** The flags of `go test` that take the next word. */
export const VALUED =
  /^--?(C|run|skip|count|cpu|p|parallel|timeout|tags|shuffle|vet|mod|modfile|exec|o|outputdir|overlay|bench|benchtime|cover(mode|pkg)|\w+profile|\w+flags)$/;

/** Runs whole top-level tests, since a subtest may need those before it. */
function rerun({ args, tests, files }: Failed): string[] | undefined {
  if (args.includes("-args")) return undefined;
  if (!tests) {
    const folders = new Set(
      files?.map((file) => `./${posix.dirname(file)}`.replace(/^\.\/(?=\.\.?(\/|$))/, "")),
    );
    return files && withOperands(args, [...folders], VALUED, 1);
  }
  const ids = tests.map(({ id = "" }) => id.split(" "));
  const names = new Set(ids.map(([, name = ""]) => name.replace(/\/.*/s, "")));
  const packages = new Set(ids.map(([path = ""]) => path));
  if (packages.has("command-line-arguments")) return undefined;
  const kept = without(args, /^--?(run|json|coverprofile)(=|$)/, VALUED);
  return withOperands(kept, ["-run", `^(${[...names].join("|")})$`, ...packages], VALUED, 1);
}

const withoutCache: Tool["withoutCache"] = async (env) =>
  (await import("./test-cache.js")).withoutTestCache(env);

export const go: Tool[] = [
  { name: "go fmt", kinds: ["format"], language, check: [] },
  ...each("gofmt, gofumpt, goimports", {
    kinds: ["format"],
    language,
    write: ["-w"],
    fixWith: "-w",
    neverFails: true,
  }),
  {
    name: "golangci-lint run",
    install: GOLANGCI,
    kinds: ["lint"],
    language,
    ...FIXES,
    config: /^\.golangci\.\w+$/,
    directives: {
      file: /^\/\/(nolint.*(?=\r?\npackage )|go:build ignore\b| Code generated .* DO NOT EDIT\.)/,
      line: /\/\/nolint.*/,
    },
  },
  {
    name: "golangci-lint fmt",
    install: GOLANGCI,
    kinds: ["format"],
    language,
    check: ["--diff", "-d"],
    checkWith: "--diff",
    fixWith: "",
  },
  ...Object.entries(LINTERS).map(
    ([name, path]): Tool => ({
      name,
      kinds: ["lint"],
      language,
      install: `go install ${path}@latest`,
    }),
  ),
  { name: "go vet", kinds: ["lint"], language },
  // These say nothing of the Go sources, so they have no language.
  { name: "go mod tidy", kinds: ["lint"], check: ["-diff", "--diff"], checkWith: "-diff" },
  { name: "go mod verify", kinds: ["lint"] },
  { name: "go build", kinds: ["build"], language },
  {
    name: "go test",
    kinds: ["test"],
    language,
    stream: async () => (await import("./test-report.js")).goTestReport,
    rerun,
    withoutCache,
    // `-run '^$'` is the way to compile tests without running them.
    mayRunNoTest: /^--?(bench|fuzz|list|c)(=|$)|\^\$$/,
  },
  ...each("gotestsum, richgo test", { kinds: ["test"], language, withoutCache }),
  {
    name: "ginkgo run",
    kinds: ["test"],
    language,
    matches: ([first = ""]) =>
      !/^(build|bootstrap|generate|watch|version|help|unfocus)$/.test(first),
  },
];
