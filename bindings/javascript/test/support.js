// The tests run against the installed tarball. `.ci/bindings` sets what they need.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const NOW = "2026-01-31T09:00:00Z";

export function setting(name) {
  if (!process.env[name]) throw new Error(`${name} is not set; run .ci/bindings`);
  return process.env[name];
}

export function fixturePath(name) {
  return fileURLToPath(import.meta.resolve(`agent-work-receipt/fixtures/${name}`));
}

export function fixtureText(name) {
  return readFileSync(fixturePath(name), "utf8");
}

export function fixture(name) {
  return JSON.parse(fixtureText(name));
}

export function spans() {
  return fixtureText("spans.jsonl").trim().split("\n").map((line) => JSON.parse(line));
}

export function draft(members = {}) {
  return {
    actor: "agent:bot",
    intent: "Fix the link",
    actions: [{ id: "a", type: "t", summary: "Act", status: "completed", completed_at: NOW }],
    evidence: [{ id: "e", kind: "log", summary: "Seen", observed_at: NOW }],
    ...members,
  };
}

export function policyFor({ keyId, base64url }, actor = "agent:bot") {
  return `[[signer]]\nkey_id = "${keyId}"\nkey = "${base64url}"\nspeaks_for = ["${actor}"]`;
}

export const scratch = mkdtempSync(join(tmpdir(), "awr-test-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export function written(name, content) {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

/** What one of the released commands prints. */
export function command(name, ...args) {
  const run = spawnSync(join(setting("AWR_BINARIES"), name), args, { maxBuffer: 1 << 26 });
  if (run.error) throw run.error;
  return run.stdout.toString();
}

export function commandResult(...args) {
  const result = JSON.parse(command("awr-verify", ...args, "--json"));
  delete result.file;
  return result;
}

/** Each shared case: its bytes, and the command's result. */
export function* sharedCases() {
  const folder = setting("AWR_CASES");
  for (const line of readFileSync(join(folder, "results.jsonl"), "utf8").trim().split("\n")) {
    const { file, ...expected } = JSON.parse(line);
    yield { file, bytes: readFileSync(join(folder, file)), expected };
  }
}

export function sharedKeys() {
  return JSON.parse(readFileSync(join(setting("AWR_CASES"), "keys.json"), "utf8"));
}
