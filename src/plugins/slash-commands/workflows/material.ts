// Chooses what the model is given of the changes. A file goes in whole or not at all, so no cut can split a secret.
import fs from 'node:fs';
import path from 'node:path';
import { parsePatch } from 'diff';
import { linkStatOf, permits, readBytes } from '../../../lib/files/disk.ts';
import { isEnvFile, isTemplate } from '../../../lib/text/secret-names.ts';
import type { Host } from '../../../sdk/index.ts';
import { filePatches } from '../git.ts';

const LOCK_FILE = /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|.+\.lock)$/;

export type Omission = 'denied' | 'secrets' | 'lock' | 'size' | 'notText';

export interface Material {
  /** One for each file. */
  patches: string[];
  leftOut: Map<Omission, string[]>;
}

export interface ChangeSet {
  /** The folder that the patch's paths start from. */
  root: string;
  patch: string;
  untracked?: string[];
}

interface ChangedFile {
  /** The present one first. A renamed file has two. */
  names: string[];
  size: number;
  /** Undefined if it is not text. */
  patch(): string | undefined;
}

/** Tracked files come before untracked ones, and small before large, so that one huge file crowds out nothing. */
export function materialOf({ root, patch, untracked = [] }: ChangeSet, maxChars: number, host: Host): Material {
  const groups = [filePatches(patch).map(trackedFile), untracked.map((name) => untrackedFile(name, root))];
  const patches = new Map<ChangedFile, string>();
  const leftOut: Material['leftOut'] = new Map();
  let room = maxChars;

  function take(file: ChangedFile): Omission | undefined {
    const baseNames = file.names.map((name) => path.basename(name));
    if (file.names.some((name) => host.permissions.isHidden(path.join(root, name)))) return 'denied';
    // A value that was removed is no longer on disk, so the masker would not know it.
    if (baseNames.some((name) => isEnvFile(name) && !isTemplate(name))) return 'secrets';
    if (baseNames.every((name) => LOCK_FILE.test(name))) return 'lock';
    if (file.size > room) return 'size';
    const text = file.patch();
    if (text === undefined) return 'notText';
    if (text.length > room) return 'size';
    room -= text.length;
    patches.set(file, text);
    return undefined;
  }

  for (const file of groups.flatMap((files) => files.toSorted((a, b) => a.size - b.size))) {
    const omission = take(file);
    if (omission === undefined) continue;
    const names = leftOut.get(omission) ?? [];
    leftOut.set(omission, names);
    names.push(file.names[0] ?? '');
  }
  return { patches: groups.flat().flatMap((file) => patches.get(file) ?? []), leftOut };
}

function trackedFile(patch: string): ChangedFile {
  const [header = ''] = patch.split(/^@@ /m, 1);
  const { newFileName, oldFileName } = parsePatch(header)[0] ?? {};
  const names = [newFileName, oldFileName].flatMap((name) => /^[ab]\/(.+)/s.exec(name ?? '')?.[1] ?? []);
  // Without its name, no rule could be checked.
  if (names.length === 0) throw new Error(`claw cannot tell which file this change is to: ${header.split('\n')[0]}`);
  return { names, size: patch.length, patch: () => patch };
}

function untrackedFile(name: string, root: string): ChangedFile {
  const file = path.join(root, name);
  const stats = linkStatOf(file);
  function patch(): string | undefined {
    if (!stats?.isFile() || !permits(fs.constants.R_OK, file)) return undefined;
    const bytes = readBytes(file);
    if (bytes.includes(0)) return undefined;
    const lines = bytes.length === 0 ? [] : bytes.toString().replace(/\n$/, '').split('\n');
    const header = ['--- /dev/null', `+++ b/${name}`, `@@ -0,0 +1,${lines.length} @@`];
    return `${[...header, ...lines.map((line) => `+${line}`)].join('\n')}\n`;
  }
  return { names: [name], size: stats?.size ?? 0, patch };
}
