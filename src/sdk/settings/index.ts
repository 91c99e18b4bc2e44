import * as z from 'zod';
import { PERMISSION_MODES } from '../permissions.ts';
import { mcpServerSettings } from './mcp.ts';
import { modelSettings } from './model.ts';
import { pluginEntry } from './plugins.ts';
import { sandboxSettings } from './sandbox.ts';

const strings = z.array(z.string()).optional();

export const settingsSchema = z.object({
  ...modelSettings,
  permissionMode: z.enum(PERMISSION_MODES).optional(),
  permissions: z.object({ allow: strings, ask: strings, deny: strings, additionalDirectories: strings }).optional(),
  compactThreshold: z.number().min(0.1).max(0.95).optional(),
  plugins: z.array(pluginEntry).optional(),
  mcpServers: z.record(z.string(), mcpServerSettings).optional(),
  sandbox: sandboxSettings.optional(),
});

export type SettingsInput = z.input<typeof settingsSchema>;
export type Settings = z.output<typeof settingsSchema>;
