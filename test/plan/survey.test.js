import { expect, test } from "vitest";
import { findRepository } from "../../src/git/repository.js";
import { surveyWorkingTree } from "../../src/plan/survey.js";
import { tempRepo } from "../rig/repo.js";
import { check, holding, projectIn, surveyFor } from "../rig/survey.js";

test("the working tree is surveyed under the config and against the base that were asked for", async () => {
  const repo = tempRepo({ "other.json": { base: "HEAD~", steps: [check("other")] } });
  for (const name of ["a.js", "b.js"]) repo.commit({ [name]: "" });
  const found = await findRepository(repo.write({ "c.js": "" }).dir);
  const changed = async (base) => {
    const options = { config: repo.path("other.json"), base };
    const { differences } = await surveyWorkingTree(found, "manual", options);
    return differences.map(({ path }) => path).sort();
  };
  expect(await changed("HEAD~2")).toEqual(["a.js", "b.js", "c.js"]);
  expect(await changed()).toEqual(["b.js", "c.js"]);
});

test("a base that git cannot read is no base", async () => {
  const project = await projectIn(tempRepo(), [check("test")]);
  const survey = await surveyFor(project, holding("a.md"), { base: { commit: "1".repeat(40) } });
  expect(survey.base.commit).toBeNull();
});
