import { expect, test } from "vitest";
import { requirementsIn } from "../../../src/tools/python/requirements.js";

const asks = (path, text) =>
  requirementsIn(path, text).find(({ name }) => name === "my_dep")?.extras;

test.for([
  ["requirements.txt", "a\r\nMy.Dep\r\n", []],
  ["requirements/dev.in", "my-dep[b, c-d] >=1 ; os_name == 'nt'", ["b", "c_d"]],
  ["api/test-requirements.txt", "my-dep==1 \\\n  --hash=sha256:0", []],
  ["pyproject.toml", 'dependencies = ["a", "my-dep[b] (>=1)"]', ["b"]],
  ["pyproject.toml", '[tool.poetry.dependencies]\nmy-dep = "^1"', []],
  ["requirements.txt", new TextDecoder().decode(Buffer.from("\ufeffmy-dep==1\r\n", "utf16le")), []],
  ["setup.py", "setup(install_requires=['my_dep'])", []],
  ["setup.cfg", "install_requires =\n\tmy-dep # why", []],
  ["tox.ini", "deps =\n    py39: my-dep<2", []],
  ["environment.yml", "dependencies:\n  - pip:\n    - my-dep", []],
  ["Dockerfile", "RUN pip3 install -U a \\\r\n    my-dep", []],
  [".github/workflows/ci.yml", "- run: python -m pip -q install 'my-dep[b]'", ["b"]],
])("%s asks for it in %j", ([path, text, extras]) => {
  expect(asks(path, text)).toEqual(extras);
});

test.for([
  ["requirements.txt", "# my-dep\na # my-dep\nmy-dep-stubs"],
  ["pyproject.toml", 'description = "Works with my-dep"\n[tool.my-dep]'],
  ["pyproject.toml", 'keywords = ["my-dep"]\n[[tool.mypy.overrides]]\nmodule = ["my_dep"]'],
  [".github/workflows/ci.yml", "name: my-dep\nrun: pip install a"],
])("%s does not in %j", ([path, text]) => {
  expect(asks(path, text)).toBeUndefined();
});
