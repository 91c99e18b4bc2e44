import { lazy } from '../../lib/async/lazy.ts';
import { parseValue, type JsonObject } from '../../lib/json.ts';
import { fieldsOf, signatureOf, type Field } from '../../lib/schema/fields.ts';
import type { Validation } from '../../lib/schema/validate.ts';
import type { ToolManifest } from '../../sdk/index.ts';
import { UNREADABLE_INPUT } from '../model/contract.ts';
import type { RegisteredTool } from '../plugin-host/contract.ts';
import { firstMaskIn } from '../secrets/masks.ts';

/** Validates a call's input. A slip with only one meaning is mended, and a field that would be ignored is refused. */
export async function readInput(tool: RegisteredTool, given: JsonObject): Promise<Validation> {
  if (UNREADABLE_INPUT in given) return { ok: false, problem: 'it is not a JSON object.' };
  const mask = takesMasks(tool.manifest) ? undefined : firstMaskIn(JSON.stringify(given));
  if (mask !== undefined) {
    const advice = 'Let the program read it from its variable or file, as in: set -a; . ./.env; cmd "$NAME"';
    return { ok: false, problem: `${mask} is a mask, which would be used as it is, and not the secret. ${advice}` };
  }
  const { name, inputSchema } = tool.manifest;
  const fields = lazy(() => new Map(fieldsOf(inputSchema).map((field) => [field.name, field])));
  const asGiven = await tool.validate(given);
  const validation = asGiven.ok ? asGiven : await tool.validate(coerced(given, fields()));
  if (!validation.ok) return validation;
  // Without its `append` or `cwd`, a call would do something other than what was meant.
  const ignored = Object.keys(given).filter(
    (key) => given[key] !== null && !Object.hasOwn(validation.input, key) && !fields().has(key),
  );
  if (ignored.length === 0) return validation;
  return { ok: false, problem: `${ignored.join(', ')}: no such field. ${name} takes ${signatureOf(inputSchema)}.` };
}

/** No tool is given the secret in a mask's place. So one that acts on its input could save the mask over the real value. */
function takesMasks({ requiredPermission, access = {} }: ToolManifest): boolean {
  const onlyReads = requiredPermission === 'read-only' && access.url === undefined && access.asksWhenSet === undefined;
  return onlyReads || access.restoresMasks === true;
}

/** Models write null for a field that they leave out, and put numbers, flags and lists in quotes. */
function coerced(given: JsonObject, fields: Map<string, Field>): JsonObject {
  const entries = Object.entries(given).flatMap(([key, value]) => {
    const { required, type = 'string' } = fields.get(key) ?? {};
    if (value === null && !required) return [];
    return [[key, typeof value === 'string' && type !== 'string' ? parseValue(value, value) : value] as const];
  });
  return Object.fromEntries(entries);
}
