#!/usr/bin/env node
// `awr-verify` for one receipt, where only Node.js is at hand.

import { existsSync, readFileSync } from "node:fs";
import process from "node:process";

import { parsePublicKey } from "./keys.js";
import type { VerifyResult } from "./results.js";
import { Verifier } from "./verifier.js";

const USAGE =
  "usage: awr-verify <FILE | -> [--key KEY_OR_FILE | --keys JWKS] [--trust POLICY] [--strict] [--json]";
const USAGE_ERROR = 64;

interface Arguments {
  file: string;
  values: Map<string, string>;
  flags: Set<string>;
}

/** `util.parseArgs` would refuse a key that starts with a hyphen, as one in 64 does. */
function parse(words: string[]): Arguments {
  const files: string[] = [];
  const values = new Map<string, string>();
  const flags = new Set<string>();
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (["--key", "--keys", "--trust"].includes(word)) {
      const value = words.shift();
      if (value === undefined || values.has(word)) throw new Error(`${word} takes one value`);
      values.set(word, value);
    } else if (["--strict", "--json"].includes(word)) flags.add(word);
    else if (word !== "-" && word.startsWith("-")) throw new Error(`unknown option ${quoted(word)}`);
    else files.push(word);
  }
  const [file] = files;
  if (file === undefined || files.length > 1) throw new Error("name one receipt");
  if (values.has("--key") && values.has("--keys")) throw new Error("give --key or --keys, not both");
  return { file, values, flags };
}

function verifierFor({ values, flags }: Arguments): Verifier {
  const [key, keys, trust] = ["--key", "--keys", "--trust"].map((name) => values.get(name));
  return new Verifier({
    keys: key === undefined ? read(keys) : oneKey(key),
    trust: read(trust),
    strict: flags.has("--strict"),
  });
}

function read(path: string | undefined): Uint8Array | undefined {
  return path === undefined ? undefined : readFileSync(path);
}

/** The argument is tried as a key, and then as a file. */
function oneKey(argument: string): string {
  try {
    return parsePublicKey(argument).hex;
  } catch (error) {
    if (!existsSync(argument)) throw error;
    return parsePublicKey(readFileSync(argument)).hex;
  }
}

function verifyFile(verifier: Verifier, file: string): VerifyResult {
  let bytes;
  try {
    bytes = readFileSync(file === "-" ? 0 : file);
  } catch (error) {
    const validation = { ok: false, issue_count: 0, issues: [], issues_truncated: false } as const;
    return { validation, exit_code: 1, verdict: "invalid", error: (error as Error).message };
  }
  return verifier.verify(bytes);
}

/** A receipt's own text must not be able to forge a line or move the cursor. */
function quoted(text: string): string {
  const escape = (found: string) => `\\u{${found.codePointAt(0)?.toString(16)}}`;
  return JSON.stringify(text).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, escape);
}

function describe({ verdict, error, validation, integrity }: VerifyResult): string {
  const lines = [`verdict: ${verdict}`];
  if (error !== undefined) lines.push(`error: ${error}`);
  for (const issue of validation.ok ? [] : validation.issues) {
    lines.push(`issue at ${quoted(issue.path)}: ${issue.message} [${issue.code}]`);
  }
  if (validation.ok && integrity !== undefined) {
    lines.push(`content: ${integrity.content_hash.state}`);
    const caveat = verdict === "altered" ? " (of other content than this)" : "";
    for (const { key_id = "", cryptographic_state, trust_state } of integrity.signatures) {
      lines.push(`signature ${quoted(key_id)}: ${cryptographic_state}${caveat}; trust: ${trust_state}`);
    }
  }
  return lines.join("\n");
}

function main(words: string[]): number {
  if (words[0] === "--help" || words[0] === "-h") {
    console.log(USAGE);
    return 0;
  }
  let given, verifier;
  try {
    given = parse(words);
    verifier = verifierFor(given);
  } catch (error) {
    console.error(`error: ${(error as Error).message}\n${USAGE}`);
    return USAGE_ERROR;
  }
  const result = verifyFile(verifier, given.file);
  const json = JSON.stringify({ file: given.file, ...result }, null, 2);
  console.log(given.flags.has("--json") ? json : describe(result));
  return result.exit_code;
}

process.exitCode = main(process.argv.slice(2));
