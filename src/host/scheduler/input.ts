import { lazy } from '../../lib/async/lazy.ts';
import { isObject, parseValue, type JsonObject } from '../../lib/json.ts';
import { itemInputs, pathFields } from '../../lib/schema/field-paths.ts';
import { fieldsOf, signatureOf } from '../../lib/schema/fields.ts';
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
  const asGiven = await tool.validate(given);
  const mended = lazy(() => coerced(given, tool.manifest.inputSchema));
  const validation = asGiven.ok ? asGiven : await tool.validate(mended());
  // Without its `append` or `cwd`, a call would do something other than what was meant.
  const problem = validation.ok
    ? ignoredFields(asGiven.ok ? given : mended(), validation.input, tool.manifest)
    : undefined;
  return problem === undefined ? validation : { ok: false, problem };
}

/** An input with the fields that `access` names. A tool with a grammar has them only once its text is parsed. */
export async function parsedInput(tool: RegisteredTool | undefined, given: JsonObject): Promise<JsonObject> {
  if (tool?.manifest.grammar === undefined) return given;
  const validation = await tool.validate(given);
  return validation.ok ? validation.input : given;
}

/** Names the fields that validation has dropped, at the top or in a list whose items are each like a call of their own. */
function ignoredFields(given: JsonObject, kept: JsonObject, tool: ToolManifest): string | undefined {
  const { name, inputSchema, access } = tool;
  const problem = droppedFrom(given, kept, inputSchema, name);
  const list = itemInputs(kept, pathFields(access))?.list;
  if (problem !== undefined || list === undefined) return problem;
  const schema = fieldsOf(inputSchema).find((field) => field.name === list)?.items;
  const [items = [], keptItems = []] = [given[list], kept[list]].map((value) => [value].flat().filter(isObject));
  return (
    schema &&
    items.map((item, at) => droppedFrom(item, keptItems[at] ?? item, schema, `An item of ${list}`)).find(Boolean)
  );
}

function droppedFrom(given: JsonObject, kept: JsonObject, schema: JsonObject, owner: string): string | undefined {
  const isField = (key: string): boolean => fieldsOf(schema).some(({ name }) => name === key);
  const dropped = Object.keys(given).filter((key) => given[key] !== null && !Object.hasOwn(kept, key) && !isField(key));
  return dropped.length === 0
    ? undefined
    : `${dropped.join(', ')}: no such field. ${owner} takes ${signatureOf(schema)}.`;
}

/** No tool is given the secret in a mask's place. So one that acts on its input could save the mask over the real value. */
function takesMasks({ requiredPermission, access = {} }: ToolManifest): boolean {
  const onlyReads = requiredPermission === 'read-only' && access.url === undefined && access.asksWhenSet === undefined;
  return onlyReads || access.restoresMasks === true;
}

/** Models write null for a field that they leave out, and put numbers, flags and lists in quotes. */
function coerced(given: JsonObject, schema: JsonObject): JsonObject {
  const fields = new Map(fieldsOf(schema).map((field) => [field.name, field]));
  const entries = Object.entries(given).flatMap(([key, written]) => {
    const { required, type = 'string', items } = fields.get(key) ?? {};
    if (written === null && !required) return [];
    const value = typeof written === 'string' && type !== 'string' ? parseValue(written, written) : written;
    const isList = items !== undefined && Array.isArray(value);
    return [[key, isList ? value.map((item) => (isObject(item) ? coerced(item, items) : item)) : value] as const];
  });
  return Object.fromEntries(entries);
}
