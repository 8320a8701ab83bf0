// The recorder tells the files that Rolldown loaded, by their real paths. Any link may have led
// there, and it may have found any other file without loading it.
import { lstatSync } from "node:fs";
import type { InputLister } from "../tool.js";

export const rolldownInputs: InputLister = async ({ files, content }) => ({
  read: files.filter((it) => lstatSync(it, { throwIfNoEntry: false })?.isSymbolicLink()),
  stat: await content(),
});
