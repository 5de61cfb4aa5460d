// The page: it verifies whenever an input changes.

import type { LogCheck } from "../src/results.js";
import { type Checked, check } from "./check.js";
import { Field } from "./field.js";
import { load } from "./load.js";

/** Typing has paused after this long. */
const PAUSE_MILLISECONDS = 200;

const result = element("result");
const status = element("status");
const fields = {
  receipts: new Field(element("receipts"), changed),
  keys: new Field(element("keys"), changed),
  policy: new Field(element("policy"), changed),
  proof: new Field(element("proof"), changed),
  log: new Field(element("log"), changed),
};
const loading = load(element("module").textContent ?? "").catch((cause: unknown) => {
  throw new Error("This browser cannot run the verifier, which needs WebAssembly.", { cause });
});
let current = new AbortController();
let timer: ReturnType<typeof setTimeout> | undefined;

function element(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

/** A result goes at once, so that none is ever seen beside other inputs than its own. */
function reset(): void {
  clearTimeout(timer);
  current.abort();
  current = new AbortController();
  result.replaceChildren();
  status.textContent = "";
}

function changed(): void {
  reset();
  if (!fields.receipts.isEmpty) timer = setTimeout(verify, PAUSE_MILLISECONDS);
}

async function verify(): Promise<void> {
  reset();
  const { signal } = current;
  status.textContent = "Checking…";
  try {
    await loading;
    if (fields.receipts.isEmpty) throw new Error("Paste a receipt, or choose a file.");
    const checked = await check(fields, (count) => {
      signal.throwIfAborted();
      status.textContent = `Checking… ${count.toLocaleString("en")} so far`;
    });
    signal.throwIfAborted();
    show(checked);
  } catch (error) {
    if (!signal.aborted) showProblem(error);
  }
}

function show({ count, report, failures, log }: Checked): void {
  result.innerHTML = report;
  const verdict = result.querySelector(".verdict strong")?.textContent ?? "Done";
  status.textContent = count === 1 ? verdict : `${count.toLocaleString("en")} receipts: ${verdict}`;
  if (log !== undefined) showLog(log);
  if (count === 1 || failures.length === 0) return;
  add(result, "h2").textContent = "The first failures in full";
  for (const [name, failure] of failures) {
    const details = add(result, "details");
    details.className = "failure";
    add(details, "summary").textContent = name;
    add(details, "div").innerHTML = failure;
  }
}

/** It stands above the report, as an answer of its own. */
function showLog(log: LogCheck): void {
  let headline = log.state === "invalid" ? "The log proof does not hold" : "Not shown to be in a log";
  let detail: string;
  if (log.state === "verified") {
    const witnesses = log.cosignatures.map(({ witness }) => witness).join(", ");
    headline = "In the log";
    detail = `entry ${log.index} of ${log.origin}${witnesses && `, cosigned by ${witnesses}`}`;
  } else {
    detail = log.reason;
  }
  const box = add(result, "p");
  box.className = `logged ${log.state}`;
  add(box, "strong").textContent = headline;
  box.append(`: ${detail}.`);
  result.prepend(box);
  status.append(` · ${headline}`);
  (element("ledger") as HTMLDetailsElement).open = true;
}

function showProblem(error: unknown): void {
  const message = error instanceof Error ? error.message : String(error);
  const problem = add(result, "p");
  problem.className = "problem";
  problem.role = "alert";
  problem.textContent = `Nothing was verified. ${message.charAt(0).toUpperCase()}${message.slice(1)}`;
  status.textContent = "";
}

function add(parent: HTMLElement, tag: string): HTMLElement {
  return parent.appendChild(document.createElement(tag));
}

/** A file is a key, a policy or a proof only if it is dropped on that box. */
function fieldUnder(event: DragEvent): Field {
  const all = [fields.keys, fields.policy, fields.proof, fields.log];
  return all.find(({ box }) => box.contains(event.target as Node)) ?? fields.receipts;
}

function highlight(over?: Field): void {
  for (const field of Object.values(fields)) field.box.classList.toggle("over", field === over);
}

element("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  await verify();
  result.focus({ preventScroll: true });
  result.scrollIntoView();
});
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  highlight(fieldUnder(event));
});
document.addEventListener("dragleave", () => highlight());
document.addEventListener("drop", (event) => {
  highlight();
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  fieldUnder(event).drop(event.dataTransfer.files);
});
loading.catch(showProblem);
