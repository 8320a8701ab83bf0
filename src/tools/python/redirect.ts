// An editable install points at the user's working tree. A private checkout must not import that,
// nor a package that a fresh clone would not get.
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { keepingOnPath } from "./search-path.js";

const FOLDER = "verify-python";

/** Python loads a module of this name at its start. Old interpreters must be able to read it. */
const SITECUSTOMIZE = `
import os, sys

def real(path):
    return os.path.normcase(os.path.realpath(path)) + os.sep

HERE = real(os.path.dirname(__file__))
USER, CHECKOUT = real(FOLDERS[0]), real(FOLDERS[1])
PREFIXES = [real(sys.prefix), real(getattr(sys, "base_prefix", sys.prefix))]
BORROWED = PREFIXES[0].startswith(USER) and not PREFIXES[0].startswith(CHECKOUT)
SPARED = tuple([CHECKOUT] + [it for it in PREFIXES if it.startswith(USER) and it != USER])

def moved(path):
    if not os.path.isabs(path) or "site-packages" in os.path.realpath(path).split(os.sep):
        return path
    if not real(path).startswith(USER) or real(path).startswith(SPARED):
        return path
    return os.path.join(FOLDERS[1], os.path.realpath(path)[len(USER):])

class Redirect:
    def find_spec(self, name, path=None, target=None):
        if BORROWED and name in ("pip._internal.commands.install", "pip._internal.commands.uninstall"):
            sys.exit('verify: pip would change the environment of your working tree. Set "push.setup" to make one for the pushed commit.')
        for finder in sys.meta_path[sys.meta_path.index(self) + 1:]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            if not spec.has_location or moved(spec.origin) == spec.origin:
                return spec
            if not os.path.exists(moved(spec.origin)):
                raise ModuleNotFoundError("No module named %r in the pushed commit" % name, name=name)
            from importlib.util import spec_from_file_location
            return spec_from_file_location(name, moved(spec.origin))

sys.path[:] = [moved(it) for it in sys.path if real(it) != HERE]
if sys.version_info >= (3, 6):
    sys.meta_path.insert(0, Redirect())

if HIDDEN and sys.version_info >= (3, 8):
    from importlib.machinery import FileFinder, PathFinder
    find, every = FileFinder.find_spec, PathFinder.find_distributions
    def find_spec(self, name, target=None):
        return None if os.path.join(self.path, name) in HIDDEN else find(self, name, target)
    def find_distributions(*args, **options):
        return (it for it in every(*args, **options) if str(getattr(it, "_path", "")) not in HIDDEN)
    FileFinder.find_spec, PathFinder.find_distributions = find_spec, staticmethod(find_distributions)

# The interpreter may have a module of this name too.
own = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError:
    sys.modules[__name__] = own
`;

/** Returns a folder that, on PYTHONPATH, sends imports from the user's tree to the checkout. */
export function writeRedirect(
  userRoot: string,
  checkout: string,
  hidden: readonly string[],
): string {
  const folder = join(checkout, ".git", FOLDER);
  mkdirSync(folder, { recursive: true });
  const header = `# coding: utf-8\nFOLDERS = ${JSON.stringify([userRoot, checkout])}\nHIDDEN = ${JSON.stringify(hidden)}`;
  writeFileSync(join(folder, "sitecustomize.py"), `${header}${SITECUSTOMIZE}`);
  return folder;
}

export function keepingRedirect(line: string, { PYTHONPATH = "" }: NodeJS.ProcessEnv): string {
  const folder = PYTHONPATH.split(delimiter).find((it) => basename(it) === FOLDER);
  return folder ? keepingOnPath(line, folder) : line;
}
