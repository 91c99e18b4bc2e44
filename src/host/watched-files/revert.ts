// The exchange behind /revert and `claw revert`.
import { messageOf } from '../../lib/errors.ts';
import { isInside, resolvePath, shortPath } from '../../lib/files/paths.ts';
import { spelledOut } from '../../lib/text/plain-text.ts';
import { unifiedDiff } from '../../lib/text/unified-diff.ts';
import type { Ask, RevertReport, RevertRequest, View, Workspace } from '../../sdk/index.ts';
import { revert, revertibleChanges, type FileContent, type RevertibleChange } from './earlier-contents.ts';

/** Shows each change, and takes back those that the person picks. */
export async function offerReverts(
  workspace: Workspace,
  { path, yes }: RevertRequest,
  ask: Ask,
): Promise<RevertReport> {
  const nameOf = (file: string): string => spelledOut(shortPath(file, workspace));
  const within = path === undefined ? '/' : resolvePath(path, workspace);
  const changes = revertibleChanges(workspace).filter(({ file }) => isInside(file, within));
  if (changes.length === 0) {
    const text = `There is no change to ${path === undefined ? 'a watched file' : nameOf(within)} to take back.`;
    return { lines: [text], isError: path !== undefined };
  }

  const lines: string[] = [];
  let isError = false;
  for (const change of changes) {
    const name = nameOf(change.file);
    const [answer] = yes ? ['yes'] : ((await ask(questionAbout(name, change))) ?? []);
    if (answer === undefined) {
      return {
        lines: [...lines, `${name} stays as it is. To take it back without a question, add --yes.`],
        isError: true,
      };
    }
    try {
      lines.push(answer === 'yes' ? takeBack(workspace, change, nameOf) : `${name} stays as it is.`);
    } catch (error) {
      lines.push(`${name} was not taken back: ${messageOf(error)}.`);
      isError = true;
    }
  }
  return { lines, isError };
}

function takeBack(workspace: Workspace, change: RevertibleChange, nameOf: (file: string) => string): string {
  const kept = revert(workspace, change);
  const hasMore = revertibleChanges(workspace).some(({ file }) => file === change.file);
  return [
    `Took back the change to ${nameOf(change.file)}.`,
    ...(kept === undefined ? [] : [`What it held is kept in ${nameOf(kept)}.`]),
    ...(hasMore ? ['It had changed before that too: revert again to go further back.'] : []),
  ].join(' ');
}

function questionAbout(name: string, { before, now }: RevertibleChange): Parameters<Ask>[0] {
  const modes = [before, now].flatMap((content) => (content.type === 'file' ? content.mode.toString(8) : []));
  const views: View[] = [
    { type: 'diff', path: name, patch: unifiedDiff(name, textOf(before), textOf(now), 'approval') },
  ];
  if (new Set(modes).size > 1) views.push({ type: 'text', text: `Its mode went from ${modes.join(' to ')}.` });
  return {
    text: `Take back this change to ${name}?`,
    views,
    choices: [
      { value: 'no', label: 'No, keep it' },
      { value: 'yes', label: 'Yes, take it back', description: 'claw keeps a copy of what the file holds now' },
    ],
  };
}

function textOf(content: FileContent): string {
  if (content.type === 'file') return Buffer.from(content.base64, 'base64').toString();
  if (content.type === 'link') return `(a link to ${content.target})\n`;
  return content.type === 'unread' ? '(too large to show, or unreadable)\n' : '';
}
