import * as z from 'zod';
import { parseValue } from '../../../lib/json.ts';
import { defineCommand } from '../../../sdk/index.ts';
import { saveSetting, settingsViews } from '../settings/report.ts';

export default defineCommand({
  name: 'config',
  aliases: ['settings'],
  description: 'Show the settings and where each came from, or save one for this project',
  requiredPermission: 'read-only',
  argsSchema: z.object({
    key: z.string().optional().describe('A dotted key, such as permissions.deny'),
    value: z.string().optional().describe('Text or JSON to save, or null to remove the setting'),
  }),
  async run({ key, value }, { host }) {
    if (key === undefined || value === undefined) return { views: await settingsViews(host, key) };
    return { views: await saveSetting(host, 'local', key, parseValue(value, value) ?? undefined) };
  },
});
