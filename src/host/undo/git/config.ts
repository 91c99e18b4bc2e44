// An undo runs outside the sandbox, so it must not give a repository a setting that runs a program.
import fs from 'node:fs';
import type { Workspace } from '../../../sdk/index.ts';
import { isInertSetting } from '../../processes/git-monitor/inert-settings.ts';
import { readGit } from '../../processes/read-git.ts';
import { runPath } from '../../processes/run-folder.ts';

type Setting = [key: string, value: string];

/** Undefined if git cannot parse it. */
async function settingsIn(workspace: Workspace, bytes: Buffer): Promise<Setting[] | undefined> {
  const copy = runPath(workspace);
  fs.writeFileSync(copy, bytes, { mode: 0o600 });
  const { exitCode, stdout } = await readGit(workspace, ['-C', '/', 'config', '--file', copy, '--list', '-z']);
  fs.rmSync(copy, { force: true });
  const entries = stdout.matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g);
  return exitCode === 0 ? Array.from(entries, ([, key = '', value = 'true']): Setting => [key, value]) : undefined;
}

function format([key, value]: Setting): string {
  const quoted = (text: string): string => `"${text.replaceAll(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const [, section, subsection, name] = /^([^.]*)\.(?:(.*)\.)?([^.]*)$/s.exec(key) ?? [];
  return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
}

/** The `wanted` content of a config file, less the settings that could run a program and are not in it `now`. */
export async function inertConfig(
  workspace: Workspace,
  file: string,
  wanted: Buffer,
  now: Buffer,
): Promise<{ bytes: Buffer; dropped: string[] } | undefined> {
  const [settings, present] = await Promise.all([settingsIn(workspace, wanted), settingsIn(workspace, now)]);
  if (!settings) return undefined;
  const isAllowed = ([key, value]: Setting): boolean =>
    isInertSetting(key, value, file, [workspace.root]) ||
    (present ?? []).some((it) => it[0] === key && it[1] === value);
  const dropped = settings.filter((setting) => !isAllowed(setting)).map(([key, value]) => `${key}=${value}`);
  return { bytes: dropped.length > 0 ? Buffer.from(settings.filter(isAllowed).map(format).join('')) : wanted, dropped };
}
