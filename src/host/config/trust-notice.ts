import type { Workspace } from '../../sdk/index.ts';
import { shortPath } from '../../sdk/paths.ts';
import type { Part } from './trust.ts';

/** A line for each thing that trusting would do. Characters that could hide or fake a part of it are spelled out. */
export function pendingLines(parts: Part[], workspace: Workspace): string[] {
  const spell = (character: string): string =>
    character === '\n' ? '\\n' : `\\u{${character.codePointAt(0)?.toString(16)}}`;
  return parts.flatMap(({ source, lines, files, kind }) => {
    const scripts = kind === 'code' ? [] : files.map((file) => shortPath(file, workspace));
    const unnamed = scripts.filter((script) => !lines.some((line) => line.includes(script)));
    return [...lines, ...(unnamed.length > 0 ? [`through that, runs ${unnamed.join(', ')}`] : [])].map((line) =>
      `${shortPath(source, workspace)}: ${line}`.replaceAll(/[\p{Cc}\p{Cf}]/gu, spell),
    );
  });
}

/** For a run in which nobody can be asked. It names files only, since it may end up in a log. */
export function skippedNotice(parts: Part[], workspace: Workspace, fellBack: boolean): string {
  const files = [...new Set(parts.map(({ source }) => shortPath(source, workspace)))].join(', ');
  return [
    `This project is not trusted as it stands, so claw skipped what would run code or widen permissions in ${files}.`,
    ...(fellBack ? ['A skipped part could have been a guard, so this run is read-only.'] : []),
    'Run "claw trust" to review it, or pass --trust for one run.',
  ].join(' ');
}
