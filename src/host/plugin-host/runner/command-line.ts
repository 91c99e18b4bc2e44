import type { Json, JsonObject } from '../../../lib/json.ts';
import { fieldsOf } from '../../../lib/schema/fields.ts';
import type { CommandManifest } from '../../../sdk/index.ts';

const WORDS = /(?:"([^"]*)"|'([^']*)'|(\S+))(?:\s+|$)/g;

/** Words, which may be quoted, fill the fields in order. The last field takes the rest of the line as typed. */
export function splitArguments(command: CommandManifest, line: string): JsonObject {
  const fields = fieldsOf(command.argsSchema);
  let rest = line.trim();
  if (fields.length === 0 && rest !== '') throw new Error(`/${command.name} takes no arguments.`);
  const args: JsonObject = {};
  for (const [index, { name, type }] of fields.entries()) {
    const [word] = rest.matchAll(WORDS);
    if (word === undefined) break;
    args[name] = valueOf(index === fields.length - 1 ? rest : unquoted(word), type);
    rest = rest.slice(word[0].length);
  }
  return args;
}

function unquoted([, double, single, bare]: RegExpExecArray): string {
  return double ?? single ?? bare ?? '';
}

/** Text that is not of its field's type stays text, for the schema to refuse. */
function valueOf(text: string, type: string | undefined): Json {
  if (type === 'array') return [...text.matchAll(WORDS)].map(unquoted);
  if (type === 'boolean' && (text === 'true' || text === 'false')) return text === 'true';
  return (type === 'number' || type === 'integer') && /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}
