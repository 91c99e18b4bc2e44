import fs from 'node:fs';
import { readBytes } from '../../../lib/files/disk.ts';
import { decode, encode, encodingOf, isBinary } from '../../../lib/files/file-text.ts';
import { replaceFile } from '../../../lib/files/replace-file.ts';
import { unifiedDiff, type DiffPurpose } from '../../../lib/text/unified-diff.ts';
import { messageOf, type MaskedFile, type ToolContext, type ToolOutput, type View } from '../../../sdk/index.ts';
import { fingerprint, MAX_EDIT_BYTES } from './fingerprint.ts';
import { crToLf, hasOnlyCr } from './line-endings.ts';
import { locate, requireRegular, type Located } from './locate.ts';

/** Neither ASCII, nor the lone surrogate that stands for a stray byte. */
const WELL_ENCODED = /[^\p{ASCII}\p{Cs}]/gu;

/** A file that the model may change: it is new, or its present content has been read. */
export interface Target extends Located, MaskedFile {
  bytes: Buffer;
  /** With its secrets masked. Empty for a new file and for a binary one. */
  text: string;
  isBinary: boolean;
}

/** A change that is worked out, and not yet made. */
export interface Change {
  diff(purpose: DiffPurpose): View;
  apply(): ToolOutput;
}

export async function openTarget(given: string, context: ToolContext): Promise<Target> {
  const located = locate(given, context);
  const { file, name, stats } = located;
  const masked = (text: string): MaskedFile => context.host.secrets.maskFile(file, text);
  if (!stats) return { ...located, ...masked(''), bytes: Buffer.alloc(0), isBinary: false };
  requireRegular(name, stats);
  if (stats.size > MAX_EDIT_BYTES) throw new Error(`${name} is over the 64 MB limit for changes. Use a command.`);
  const seen = await context.lastSeen(file);
  const bytes = readBytes(file);
  // An empty file that nobody has read holds nothing to lose.
  if (seen === undefined && bytes.length > 0)
    throw new Error(`${name} has not been read. Read it with read_file first.`);
  if (seen !== undefined && seen !== fingerprint([bytes])) {
    throw new Error(`${name} has changed since it was read. Read it again, and keep what changed.`);
  }
  const binary = isBinary(bytes);
  return { ...located, ...masked(binary ? '' : decode(bytes)), bytes, isBinary: binary };
}

export function changeTo(target: Target, text: string, summary: string, context: ToolContext): Change {
  if (mixesEncodings(target, text)) {
    throw new Error(
      `${target.name} is not in UTF-8, so new characters outside ASCII would be garbled. ` +
        'Write them as escapes, or use a command that knows its encoding, such as iconv.',
    );
  }
  const real = target.restore(text);
  const isCrOnly = hasOnlyCr(target.text) && hasOnlyCr(text);
  const shown = (it: string): string => (isCrOnly ? crToLf(it) : it);
  const diff = (purpose: DiffPurpose): View => ({
    type: 'diff',
    path: target.name,
    patch: unifiedDiff(target.name, shown(target.text), shown(text), purpose),
  });
  return {
    diff,
    apply() {
      const bytes = encode(real, target.isBinary ? undefined : encodingOf(target.bytes));
      context.signal.throwIfAborted();
      try {
        // A rename would get past a read-only file's mode.
        if (target.stats) fs.accessSync(target.file, fs.constants.W_OK);
        if (!target.stats || !bytes.equals(target.bytes))
          replaceFile(target.file, bytes, context.host.workspace.stateDir);
      } catch (cause) {
        throw new Error(`Could not write ${target.name}, which is left as it was: ${messageOf(cause)}`, { cause });
      }
      return { content: summary, details: diff('result'), seen: { [target.file]: fingerprint([bytes]) } };
    },
  };
}

/** Whether UTF-8 would be added to a file in another encoding. A UTF-8 file with a few stray bytes is not one. */
function mixesEncodings({ text: old, bytes }: Target, text: string): boolean {
  if (text.isWellFormed() || encodingOf(bytes).bom.length > 0) return false;
  const characters = old.match(WELL_ENCODED) ?? [];
  if (characters.length >= (old.match(/\p{Cs}/gu)?.length ?? 0)) return false;
  const known = new Set(characters);
  return (text.match(WELL_ENCODED) ?? []).some((character) => !known.has(character));
}
