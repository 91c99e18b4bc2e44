import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../../lib/files/disk.ts';
import { shortPath } from '../../../lib/files/paths.ts';
import { readStateFile } from '../../../lib/files/state-file.ts';
import { spelledOut } from '../../../lib/text/plain-text.ts';
import type { Question, View, Workspace } from '../../../sdk/index.ts';
import type { GitItem } from './items.ts';
import { removalsFolder } from './removals-folder.ts';
import { removalSchema } from './violations.ts';

/** What was taken out and has had no answer, the latest state of each. `forget` deletes the copies. */
export function readRemovals(workspace: Workspace): { items: GitItem[]; forget(): void } {
  const folder = removalsFolder(workspace);
  const files = namesIn(folder).map((name) => path.join(folder, name));
  const items = files.toSorted().flatMap((file) => readStateFile(file, removalSchema)?.items ?? []);
  return {
    items: [...new Map(items.map((item) => [item.id, item])).values()],
    forget: () => files.forEach((file) => fs.rmSync(file, { force: true })),
  };
}

/** It gives no values, since it may end up in a log. */
export function removalNotice(items: GitItem[], workspace: Workspace): string {
  const names = items.map(({ file, state }) => {
    const name = shortPath(file, workspace);
    return spelledOut(state.kind === 'setting' ? `${state.key} in ${name}` : name);
  });
  return `A change to ${names.join(', ')} was taken back, since it could make git run a program outside the sandbox.`;
}

export function removalQuestion(items: GitItem[], workspace: Workspace): Question {
  const views = items.map(({ file, state }): View => {
    const title = shortPath(file, workspace);
    if (state.kind === 'setting')
      return { type: 'list', title, items: state.values.map((value) => spelledOut(`${state.key} = ${value}`)) };
    if (state.kind === 'link') return { type: 'text', text: `${title} is a link to ${state.target}` };
    if (state.kind === 'other') return { type: 'text', text: `${title} could not be copied, and cannot be put back.` };
    const bytes = Buffer.from(state.base64, 'base64');
    return {
      type: 'text',
      text: `${title}:\n${bytes.includes(0) ? '(a binary file)' : bytes.toString().split('\n').map(spelledOut).join('\n')}`,
    };
  });
  return {
    text: "This appeared in git's folder while a sandboxed command ran, and git would run it outside the sandbox. claw cannot tell who made it, and took it out.",
    views,
    grantsTrust: true,
    choices: [
      // The first is what a stray Enter picks, so it neither runs nor loses anything.
      { value: 'later', label: 'Leave it out, and ask again in the next session' },
      { value: 'restore', label: 'Put it back' },
      { value: 'discard', label: 'Discard it' },
    ],
  };
}
