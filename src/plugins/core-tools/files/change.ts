import fs from 'node:fs';
import path from 'node:path';
import { decode, encode, encodingOf } from '../../../lib/files/file-text.ts';
import { replaceFile } from '../../../lib/files/replace-file.ts';
import { unifiedDiff, type DiffPurpose } from '../../../lib/text/unified-diff.ts';
import { messageOf, type ToolContext, type ToolOutput, type View } from '../../../sdk/index.ts';
import { digestOf, toFingerprint } from './fingerprint.ts';
import { knownAfterEdit, lineHunks } from './known-lines.ts';
import { crToLf, hasOnlyCr } from './line-endings.ts';
import { ALL_LINES, covers } from './line-ranges.ts';
import type { Target } from './target.ts';

/** Neither ASCII, nor the lone surrogate that stands for a stray byte. */
const WELL_ENCODED = /[^\p{ASCII}\p{Cs}]/gu;

export interface FileChange {
  target: Target;
  /** The new text, with its secrets masked. */
  text: string;
  bytes: Buffer;
}

/** A change of some files that is worked out, and not yet made. */
export interface Change {
  diffs(purpose: DiffPurpose): View[];
  apply(): ToolOutput;
}

export function fileChange(target: Target, text: string): FileChange {
  if (mixesEncodings(target, text)) {
    throw new Error(
      `${target.name} is not in UTF-8, so new characters outside ASCII would be garbled. ` +
        'Write them as escapes, or use a command that knows its encoding, such as iconv.',
    );
  }
  return { target, text, bytes: encode(target.restore(text), target.isBinary ? undefined : encodingOf(target.bytes)) };
}

export function changeOf(files: FileChange[], summary: string, context: ToolContext): Change {
  const diffs = (purpose: DiffPurpose): View[] => files.map((file) => diffOf(file, purpose));
  return {
    diffs,
    apply() {
      context.signal.throwIfAborted();
      writeAll(files, context.host.workspace.stateDir);
      const seen = Object.fromEntries(files.map((file) => [file.target.file, fingerprintAfter(file)]));
      return { content: summary, details: diffs('result'), seen };
    },
  };
}

function diffOf({ target, text }: FileChange, purpose: DiffPurpose): View {
  const isCrOnly = hasOnlyCr(target.text) && hasOnlyCr(text);
  const shown = (it: string): string => (isCrOnly ? crToLf(it) : it);
  return { type: 'diff', path: target.name, patch: unifiedDiff(target.name, shown(target.text), shown(text), purpose) };
}

function fingerprintAfter({ target, bytes }: FileChange): string {
  let { known } = target;
  if (known.length > 0 && !covers(known, ALL_LINES)) {
    // Not the masked texts, since one mask can stand for several lines.
    known = knownAfterEdit(known, lineHunks(decode(target.bytes), decode(bytes)));
  }
  return toFingerprint({ digest: digestOf([bytes]), known, numbered: [], wasShortened: false }, bytes);
}

/** All or none: when one write fails, the files before it are put back. */
function writeAll(files: FileChange[], stateDir: string): void {
  const written: Target[] = [];
  const newFolders = files.flatMap(({ target }) => missingFolders(target.file));
  for (const { target, bytes } of files) {
    try {
      // A rename would get past a read-only file's mode.
      if (target.stats) fs.accessSync(target.file, fs.constants.W_OK);
      if (target.stats && bytes.equals(target.bytes)) continue;
      replaceFile(target.file, bytes, stateDir);
      written.push(target);
    } catch (cause) {
      const stuck = written.filter((earlier) => !putBack(earlier, stateDir)).map(({ name }) => name);
      removeIfEmpty(newFolders);
      const others = stuck.length > 0 ? `Could not put back ${stuck.join(', ')}.` : 'No other file has changed.';
      const failure = `Could not write ${target.name}, which is left as it was: ${messageOf(cause)}`;
      throw new Error(files.length > 1 ? `${failure}\n${others}` : failure, { cause });
    }
  }
}

function putBack({ file, stats, bytes }: Target, stateDir: string): boolean {
  try {
    if (stats) replaceFile(file, bytes, stateDir);
    else fs.rmSync(file);
    return true;
  } catch {
    return false;
  }
}

/** The folders that a write of `file` would create, the deepest first. */
function missingFolders(file: string): string[] {
  const folder = path.dirname(file);
  return fs.existsSync(folder) ? [] : [folder, ...missingFolders(folder)];
}

function removeIfEmpty(folders: string[]): void {
  for (const folder of folders) {
    try {
      fs.rmdirSync(folder);
    } catch {
      // It was never made, or it holds something.
    }
  }
}

/** Whether UTF-8 would be added to a file in another encoding. A UTF-8 file with a few stray bytes is not one. */
function mixesEncodings({ text: old, bytes }: Target, text: string): boolean {
  if (text.isWellFormed() || encodingOf(bytes).bom.length > 0) return false;
  const characters = old.match(WELL_ENCODED) ?? [];
  if (characters.length >= (old.match(/\p{Cs}/gu)?.length ?? 0)) return false;
  const known = new Set(characters);
  return (text.match(WELL_ENCODED) ?? []).some((character) => !known.has(character));
}
