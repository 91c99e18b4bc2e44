import { shortPath } from '../../../lib/files/paths.ts';
import { spelledOut } from '../../../lib/text/plain-text.ts';
import type { Workspace } from '../../../sdk/index.ts';
import type { CheckedPart } from './trust.ts';

/** A line for each thing that trusting would do. */
export function pendingLines(parts: CheckedPart[], workspace: Workspace): string[] {
  return parts.flatMap(({ source, lines, files, kind, changes }) => {
    const short = (file: string): string => shortPath(file, workspace);
    const changed = Object.keys(changes).map(short);
    const scripts = kind === 'code' ? [] : files.map(short).filter((script) => !changed.includes(script));
    const unnamed = scripts.filter((script) => !lines.some((line) => line.includes(script)));
    return [
      ...lines,
      ...(unnamed.length > 0 ? [`through that, runs ${unnamed.join(', ')}`] : []),
      ...(changed.length > 0 ? [`through that, uses the changed ${changed.join(', ')}`] : []),
    ].map((line) => spelledOut(`${short(source)}: ${line}`));
  });
}

/** For a run in which nobody can be asked. They name files only, since they may end up in a log. */
export function pendingNotices(parts: CheckedPart[], workspace: Workspace, fellBack: boolean): string[] {
  const removals = parts.filter(({ kind }) => kind === 'removal');
  const skipped = parts.filter(({ kind, needsTrust }) => kind !== 'removal' && needsTrust);
  const own = parts.filter(({ needsTrust }) => !needsTrust);
  const sourcesOf = (some: CheckedPart[]): string =>
    listOf(
      some.map(({ source }) => source),
      workspace,
    );
  const review = `${fellBack ? 'A skipped part could have been a guard, so this run is read-only. ' : ''}Run "claw trust" to review it, or pass --trust for one run.`;
  return [
    skipped.length > 0 &&
      `This project is not trusted as it stands, so claw skipped what would run code or widen permissions in ${sourcesOf(skipped)}. ${review}`,
    own.length > 0 &&
      `A command may have changed ${listOf(
        own.flatMap(({ changes }) => Object.keys(changes)),
        workspace,
      )}, so claw skipped what depends on that in ${sourcesOf(own)}. ${review}`,
    removals.length > 0 &&
      `A restriction is gone from ${sourcesOf(removals)}. A command may have removed it, so it stays in force until you put it back or agree with "claw trust".`,
  ].filter((notice) => notice !== false);
}

/** For changes that a running session has not taken up. */
export function waitingNotice(parts: CheckedPart[], workspace: Workspace, interactive?: boolean): string {
  const files = listOf(parts.flatMap(filesToBlame), workspace);
  return `Changes to ${files} wait for your trust. Until then changed code does not run, and restrictions stay in force. To review them, run ${reviewCommand(interactive)}.`;
}

/** Why a part cannot be used, and the two ways in which the person can end that. */
export function refusalOf(part: CheckedPart, workspace: Workspace, interactive?: boolean): string {
  const files = filesToBlame(part);
  const names = listOf(files, workspace);
  const putBack =
    'The user can put it back from their own terminal, for example by switching to the earlier branch if git did this.';
  // Trust in a missing script would not make it run.
  return files.every((file) => part.changes[file] === null)
    ? `${names} is gone. ${putBack} To go on without it, they run ${reviewCommand(interactive)} once no hook or setting needs it.`
    : `A change to ${names} waits for the user's trust. ${putBack} To accept the change, they run ${reviewCommand(interactive)}.`;
}

function reviewCommand(interactive?: boolean): string {
  return interactive ? '/reload or "claw trust"' : '"claw trust"';
}

function filesToBlame({ changes, files, source }: CheckedPart): string[] {
  const changed = Object.keys(changes);
  return changed.length > 0 ? changed : [source, ...files.slice(0, 1)];
}

function listOf(files: string[], workspace: Workspace): string {
  return spelledOut([...new Set(files)].map((file) => shortPath(file, workspace)).join(', '));
}
