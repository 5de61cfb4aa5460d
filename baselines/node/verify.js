// `node verify.js RECEIPTS.jsonl KEYS.json` fails unless every receipt passes.

import { readFileSync } from "node:fs";
import { argv } from "node:process";
import { checker } from "./stack.js";

const [receiptsPath, keysPath] = argv.slice(2);
const check = checker(keysPath);
for (const line of readFileSync(receiptsPath, "utf8").split("\n").filter(Boolean)) {
  check(JSON.parse(line));
}
