// An undo runs outside the sandbox, so it must not give a repository a setting that runs a program.
import type { Workspace } from '../../../sdk/index.ts';
import { parseConfig, type GitSetting } from '../../git/config.ts';
import { isInertSetting } from '../../git/inert-settings.ts';

function format([key, value]: GitSetting): string {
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
  const [settings, present] = await Promise.all([parseConfig(workspace, wanted), parseConfig(workspace, now)]);
  if (!settings) return undefined;
  const isAllowed = ([key, value]: GitSetting): boolean =>
    isInertSetting(key, value, file, [workspace.root]) ||
    (present ?? []).some((it) => it[0] === key && it[1] === value);
  const dropped = settings.filter((setting) => !isAllowed(setting)).map(([key, value]) => `${key}=${value}`);
  return { bytes: dropped.length > 0 ? Buffer.from(settings.filter(isAllowed).map(format).join('')) : wanted, dropped };
}
