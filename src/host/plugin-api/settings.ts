import type { Json, SettingsApi } from '../../sdk/index.ts';
import { maskSecrets } from '../config/secrets.ts';
import type { Rows } from './row.ts';

export const settingRows: Rows<SettingsApi> = {
  get: {
    handler: ({ services }) => services.config.get,
    open: {
      needs: 'settings',
      kind: 'sync',
      summary: 'The merged settings, with possible secrets masked.',
      remote: withoutSecrets,
    },
  },
  explain: {
    handler: ({ services }) => services.config.explain,
    open: { needs: 'settings', kind: 'sync', summary: "Each setting's value, with the file that it comes from." },
  },
  lookUp: {
    handler: ({ services }) => services.config.lookUp,
    open: {
      needs: 'settings',
      kind: 'async',
      summary: 'The value and file of one dotted key.',
      args: ({ line }) => [line.optional().describe('key')],
    },
  },
  claudePlugins: {
    handler: ({ services }) => services.config.claudePlugins,
    open: {
      needs: 'settings',
      kind: 'sync',
      summary: 'The Claude Code plugins that are loaded.',
      remote: (plugins) => plugins.map((plugin) => ({ ...plugin, variables: {} })),
    },
  },
  trust: {
    handler: ({ services }) => services.config.trust,
    open: {
      needs: 'settings',
      kind: 'sync',
      summary: 'Whether the project is trusted, and what waits for trust.',
      remote: withoutSecrets,
    },
  },
  isTrusted: { handler: ({ services }) => services.config.isTrusted },
  verify: { handler: ({ services }) => services.config.verify },
  reviewChanges: { handler: ({ services }) => services.config.reviewChanges },
  grantTrust: { handler: ({ services }) => services.config.grantTrust },
  set: { handler: ({ services }) => services.config.set },
  addRule: { handler: ({ services }) => services.config.addRule },
  removeRule: { handler: ({ services }) => services.config.removeRule },
  reload: { handler: ({ services }) => services.config.reload },
  onChange: { handler: ({ services }) => services.config.onChange },
};

/** For what comes from the settings. Even an address may hold a password. */
export function withoutSecrets(value: object | string): Json {
  return maskSecrets(value as Json, []);
}
