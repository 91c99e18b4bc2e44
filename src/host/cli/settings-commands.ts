import * as Args from '@oclif/core/args';
import * as Flags from '@oclif/core/flags';
import { plainText } from '../../lib/text/plain-text.ts';
import { SCOPES } from '../../plugins/slash-commands/settings/report.ts';
import type { RuleList, SettingsScope, Workspace } from '../../sdk/index.ts';
import type { Config } from '../config/contract.ts';
import { loadConfig } from '../config/index.ts';
import { findWorkspace } from '../config/workspace.ts';

export const scopeFlags = {
  scope: Flags.option({
    char: 's',
    options: SCOPES,
    default: 'local',
    summary: 'local is for you in this project, project for all who work on it, and user for all your projects',
  })(),
};
export const jsonFlags = { json: Flags.boolean({ summary: 'Print JSON' }) };
export const keyArg = Args.string({
  required: true,
  ignoreStdin: true,
  description: 'A dotted key, such as permissions.deny',
});
export const ruleArgs = {
  rule: Args.string({ required: true, ignoreStdin: true, description: 'Tool or Tool(specifier)' }),
};

/** The settings of the project around the working directory, with no session. Warnings go to stderr. */
export async function openSettings(): Promise<{ workspace: Workspace; settings: Config }> {
  const workspace = findWorkspace(process.cwd(), process.env);
  const settings = await loadConfig({ workspace });
  for (const warning of settings.warnings()) console.error(`claw: ${plainText(warning)}`);
  return { workspace, settings };
}

export async function saveRule(list: RuleList, rule: string, scope: SettingsScope): Promise<void> {
  await (await openSettings()).settings.addRule(list, rule, scope);
  console.log(plainText(`Saved in the ${scope} settings: ${list} ${rule}`));
}
