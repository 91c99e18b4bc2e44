import * as z from 'zod';
import { messageOf } from '../../../../lib/errors.ts';
import { readText } from '../../../../lib/files/disk.ts';
import { parseTypedJson } from '../../../../lib/json-text.ts';
import { nearest } from '../../../../lib/text/nearest.ts';
import { DEFAULT_KEYS, type Action } from '../keymap.ts';
import type { KeyId } from '../toolkit.ts';
import { parseKey } from './key-names.ts';

const COUNTERPARTS = new Map<string, Action>([
  ['app:exit', 'exit'],
  ['app:redraw', 'clearScreen'],
  ['app:toggleTranscript', 'expandCall'],
  ['chat:cancel', 'interrupt'],
  ['chat:cycleMode', 'cycleMode'],
  ['chat:externalEditor', 'externalEditor'],
  ['chat:imagePaste', 'pasteImage'],
  ['chat:newline', 'newline'],
  ['chat:submit', 'submit'],
  ['chat:undo', 'undo'],
  ['history:next', 'down'],
  ['history:previous', 'up'],
  ['history:search', 'searchHistory'],
  ['task:background', 'background'],
]);
/** Those that hold while a prompt is written. */
const CONTEXTS = new Set(['Global', 'Chat', 'Task']);

const blockSchema = z.object({ context: z.string().trim(), bindings: z.record(z.string(), z.string().nullable()) });
type Block = z.infer<typeof blockSchema>;
const keybindingsFile = z.object({ bindings: z.array(blockSchema) });

/** What Claude Code's file changes, as claw's `keybindings`. There a key is added to an action's usual ones, and null frees it. */
export function readClaudeKeybindings(file: string): Partial<Record<Action, KeyId[]>> {
  const changed: Partial<Record<Action, KeyId[]>> = {};
  for (const [written, name] of promptBindings(blocksOf(file))) {
    const key = bindableKey(written);
    const target = COUNTERPARTS.get(name ?? '');
    if (key === undefined || (target === undefined && name !== null)) continue;
    for (const action of COUNTERPARTS.values()) {
      const keys: KeyId[] = changed[action] ?? DEFAULT_KEYS[action];
      if (keys.includes(key) === (action === target)) continue;
      changed[action] = action === target ? [key, ...keys] : keys.filter((other) => other !== key);
    }
  }
  return changed;
}

/** Warnings for `claw doctor`. A start gives none, since what claw does not know may be right for Claude Code. */
export function ignoredKeybindings(file: string): string[] {
  const blocks = blocksOf(file);
  const bindings = promptBindings(blocks);
  const unknown = (names: string[], known: string[]): string[] =>
    names
      .filter((name) => !known.includes(name))
      .map((name) => {
        const meant = nearest(name, known);
        return meant ? `${name} (did you mean ${meant}?)` : name;
      });
  const contexts = blocks.map(({ context }) => context);
  const actions = bindings.flatMap(([, name]) => name ?? []);
  return Object.entries({
    contexts: unknown(contexts, [...CONTEXTS]),
    actions: unknown(actions, [...COUNTERPARTS.keys()]),
    keys: bindings.map(([written]) => written).filter((written) => bindableKey(written) === undefined),
  })
    .filter(([, names]) => names.length > 0)
    .map(
      ([kind, names]) =>
        `${file}: claw ignores these ${kind}: ${[...new Set(names)].join(', ')}. Correct any that Claude Code does not use.`,
    );
}

function promptBindings(blocks: Block[]): [string, string | null][] {
  return blocks.filter(({ context }) => CONTEXTS.has(context)).flatMap(({ bindings }) => Object.entries(bindings));
}

function blocksOf(file: string): Block[] {
  try {
    const data = parseTypedJson(readText(file));
    return data === undefined ? [] : keybindingsFile.parse(data).bindings;
  } catch (error) {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    const cause = issue
      ? `${issue.path.join('.') || 'its content'}: ${issue.message.replace('Invalid input: ', '')}.`
      : messageOf(error);
    throw new Error(`${file} is skipped: ${cause}`, { cause: error });
  }
}

/** The file may hold chords and plain letters, which suit Claude Code and are no fault. */
function bindableKey(written: string): KeyId | undefined {
  try {
    return parseKey(written);
  } catch {
    return undefined;
  }
}
