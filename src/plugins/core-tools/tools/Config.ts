import * as z from 'zod';
import { valueText } from '../../../lib/json.ts';
import { defineTool, type Host, type Json } from '../../../sdk/index.ts';

export default defineTool({
  name: 'Config',
  description:
    "Read or change claw's own settings. Secrets are masked. A change needs the user's approval and is saved for this project.",
  inputSchema: z.object({
    setting: z.string().min(1).describe('A dotted key such as model or permissions.deny, or * to read all'),
    value: z.unknown().optional().describe('The new value, or null to remove it. Leave out to read.'),
  }),
  requiredPermission: 'read-only',
  access: { asksWhenSet: 'value' },
  callerNeeds: ['settings'],
  inHost: true,
  deferred: true,
  async preview({ setting, value }, { host }) {
    const change = value === null ? `Remove ${setting}` : `Set ${setting} to ${JSON.stringify(value, undefined, 2)}`;
    return [{ type: 'text', text: `${change} in .claw/settings.local.json\nNow: ${await inForce(setting, host)}` }];
  },
  async run({ setting, value }, { host }) {
    if (value === undefined) return inForce(setting, host);
    await host.settings.lookUp(setting);
    await host.settings.set('local', setting, (value ?? undefined) as Json | undefined);
    return `Saved. In force now:\n${await inForce(setting, host)}`;
  },
});

async function inForce(setting: string, { settings }: Host): Promise<string> {
  const origins = await settings.lookUp(setting === '*' ? '' : setting);
  const lines = origins.map(({ key, value, source }) => `${key} = ${valueText(value)} (from ${source})`);
  return lines.join('\n') || `${setting} is not set.`;
}
