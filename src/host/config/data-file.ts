import path from 'node:path';
import { messageOf } from '../../lib/errors.ts';
import { readText } from '../../lib/files/disk.ts';
import { isObject } from '../../lib/json.ts';
import type { Json, JsonObject } from '../../sdk/index.ts';

const VALUES_PER_MEGABYTE = 100_000;
const MAX_DEPTH = 32;
/** JSON keeps only the last of a repeated key. With one of these, that would quietly drop rules or guards. */
const GUARD_KEY = /(?<=")((permissions|deny|ask|PreToolUse)(?="\s*:)|hooks(?="\s*:\s*\{))/g;

/** Reads a JSON or YAML config file. Nothing in it runs. */
export async function readDataFile(file: string): Promise<JsonObject> {
  const text = readText(file);
  const data = file.endsWith('.json') ? await parseJson(text) : await parseYaml(file, text);
  return asSettingsData(path.basename(file) === 'package.json' && isObject(data) ? data.claw : data);
}

/** JSON as people type it, with comments and trailing commas. */
export async function parseJson(text: string): Promise<Json | undefined> {
  const guardKeys = text.match(GUARD_KEY) ?? [];
  if (new Set(guardKeys).size < guardKeys.length)
    (await import('../../lib/json-text.ts')).refuseRepeats(text, guardKeys);
  try {
    return JSON.parse(text) as Json;
  } catch {
    return (await import('../../lib/json-text.ts')).parseTypedJson(text);
  }
}

async function parseYaml(file: string, text: string): Promise<Json | undefined> {
  const { defaultLoadersSync } = await import('cosmiconfig');
  try {
    return /^\s*[^\s#]/m.test(text) ? (defaultLoadersSync.noExt(file, text) as Json) : undefined;
  } catch (error) {
    throw new Error(`it is not valid YAML: ${messageOf(error).split('\n')[1]}.`, { cause: error });
  }
}

export function asSettingsData(data: Json | undefined): JsonObject {
  if (data === undefined || data === null) return {};
  if (!isObject(data)) throw new Error('it must hold an object of settings, such as { "model": "opus" }.');
  checkSize(data);
  return data;
}

/** YAML's aliases can make data far larger than its file. */
export function checkSize(data: Json, maxMegabytes = 1): void {
  const maxValues = maxMegabytes * VALUES_PER_MEGABYTE;
  let count = 0;
  const measure = (value: Json | undefined, depth: number): void => {
    if (++count > maxValues) throw new Error(`it holds more than ${maxValues} values.`);
    if (depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} levels deep.`);
    if (typeof value === 'object' && value !== null) for (const part of Object.values(value)) measure(part, depth + 1);
  };
  measure(data, 0);
}
