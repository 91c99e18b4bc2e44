import path from 'node:path';
import * as z from 'zod';
import { isInside, resolvePath } from '../../../lib/files/paths.ts';
import { joinTexts } from '../../../lib/text/strings.ts';
import type { Context, HookedCall, Plugin, PromptSection, Workspace } from '../../../sdk/index.ts';
import { foldersDownTo } from '../places.ts';
import type { Reader } from '../reader.ts';
import { folderMemory, startingMemory, type MemoryFile } from './files.ts';

/** The state key for the files that reached the model on a first touch. */
const DELIVERED = 'delivered';

/**
 * Gives the model the standing instructions with each prompt, and the others when it first touches their files.
 * `enter` is told of the subfolders that each call touches, and may add to what the model is told.
 */
export async function memoryPlugin(
  reader: Reader,
  enter: (folders: string[]) => Promise<string | undefined>,
): Promise<Plugin> {
  const { workspace } = reader;
  // Reading them now puts what needs trust into the question that opens a session.
  let starting = await startingMemory(reader);
  const byFolder = new Map<string, Promise<MemoryFile[]>>();
  let delivery: Promise<unknown> = Promise.resolve();

  /** The files that may have been waiting for a touch of this path. */
  async function waitingFor(touched: string): Promise<MemoryFile[]> {
    const files = starting.filter((file) => file.condition);
    for (const folder of subfoldersTo(touched, workspace)) {
      if (!byFolder.has(folder)) byFolder.set(folder, folderMemory(reader, folder));
      files.push(...((await byFolder.get(folder)) ?? []));
    }
    return files;
  }

  async function deliver(candidates: [MemoryFile, string][], { state }: Context): Promise<string | undefined> {
    const delivered = z
      .array(z.string())
      .catch([])
      .parse(await state.get(DELIVERED));
    const known = new Set([...delivered, ...starting.filter((file) => !file.condition).map((file) => file.real)]);
    const fresh: MemoryFile[] = [];
    for (const [file, touched] of candidates) {
      if (known.has(file.real) || !(await appliesTo(file, touched))) continue;
      known.add(file.real);
      fresh.push(file);
    }
    if (fresh.length === 0) return undefined;
    await state.set(DELIVERED, [...delivered, ...fresh.map((file) => file.real)]);
    return fresh.map((file) => sectionOf(file, reader).text).join('\n\n');
  }

  return {
    name: 'memory-files',
    async sections() {
      starting = await startingMemory(reader);
      byFolder.clear();
      return starting.filter((file) => !file.condition).map((file) => sectionOf(file, reader));
    },
    hooks: {
      async PostToolUse(call, context) {
        const candidates: [MemoryFile, string][] = [];
        const paths = touchedBy(call, workspace);
        const skills = await enter(paths.flatMap((touched) => subfoldersTo(touched, workspace)));
        for (const touched of paths) {
          for (const file of await waitingFor(touched)) candidates.push([file, touched]);
        }
        if (candidates.length === 0) return { context: skills };
        // One at a time, so that calls which end together do not each bring the same file.
        const text = delivery.then(() => deliver(candidates, context));
        delivery = text.catch(() => undefined);
        return { context: joinTexts(await text, skills) };
      },
      async SessionStart({ source }, { state }) {
        // A summary drops their text, so they arrive again.
        if (source === 'compact' && (await state.get(DELIVERED))) await state.set(DELIVERED, []);
      },
    },
  };
}

async function appliesTo({ condition }: MemoryFile, touched: string): Promise<boolean> {
  if (!condition) return true;
  if (touched === condition.base || !isInside(touched, condition.base)) return false;
  const { matchesGlobs } = await import('./globs.ts');
  return matchesGlobs(path.relative(condition.base, touched), condition.globs);
}

function sectionOf({ real, text, place, importer, condition }: MemoryFile, reader: Reader): PromptSection {
  const key = reader.label(real);
  const notes = [
    place.scope === 'user' && "the user's own, for every project",
    importer && `imported by ${reader.label(importer)}`,
    condition && `for ${condition.globs.join(', ')}`,
  ].filter(Boolean);
  return { key, text: `Instructions from ${key}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}:\n\n${text}` };
}

/** The paths in the project that a call reads or writes. */
function touchedBy({ access, input }: HookedCall, workspace: Workspace): string[] {
  return [...(access.reads ?? []), ...(access.writes ?? [])]
    .flatMap((field) => input[field])
    .filter((value) => typeof value === 'string')
    .map((name) => resolvePath(name, workspace))
    .filter((file) => isInside(file, workspace.root));
}

/** The folders that hold a path, less those that the start has read and those of dependencies. */
function subfoldersTo(touched: string, { cwd }: Workspace): string[] {
  const folders = foldersDownTo(path.dirname(touched)).filter((folder) => !isInside(cwd, folder));
  const dependencies = folders.findIndex((folder) => path.basename(folder) === 'node_modules');
  return dependencies === -1 ? folders : folders.slice(0, dependencies);
}
