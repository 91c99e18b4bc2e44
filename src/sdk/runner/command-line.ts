import type { JsonObject } from '../json.ts';
import type { CommandManifest } from '../manifest.ts';
import { fieldsOf } from './fields.ts';

const FIRST_WORD = /^(?:"([^"]*)"|'([^']*)'|(\S+))(?:\s+|$)/;

/** Words, which may be quoted, fill the fields in order. The last field takes the rest of the line as typed. */
export function splitArguments(command: CommandManifest, line: string): JsonObject {
  const fields = fieldsOf(command.argsSchema);
  let rest = line.trim();
  if (fields.length === 0 && rest !== '') throw new Error(`/${command.name} takes no arguments.`);
  const args: JsonObject = {};
  for (const [index, { name }] of fields.entries()) {
    const word = FIRST_WORD.exec(rest);
    if (word === null) break;
    args[name] = index === fields.length - 1 ? rest : (word[1] ?? word[2] ?? word[3]);
    rest = rest.slice(word[0].length);
  }
  return args;
}

/** As in `/export <format> [file]`. */
export function usageOf(command: CommandManifest): string {
  const fields = fieldsOf(command.argsSchema).map(({ name, required }) => (required ? `<${name}>` : `[${name}]`));
  return [`/${command.name}`, ...(command.argumentHint ? [command.argumentHint] : fields)].join(' ');
}
