// `node hook.js FILE`: the least that a hook written in Node can do. It appends its input to FILE.

import { appendFileSync, readFileSync } from "node:fs";
import { argv } from "node:process";

/** @type {Buffer} */
const payload = readFileSync(0);
appendFileSync(argv[2], payload);
