import type { PluginsApi } from '../../sdk/index.ts';
import type { Rows } from './row.ts';
import { withoutSecrets } from './settings.ts';

export const pluginRows: Rows<PluginsApi> = {
  list: {
    handler:
      ({ services }) =>
      () => {
        const { spendingByPlugin } = services.activeConversation.current;
        return services.pluginHost.api
          .list()
          .map((status) => ({ ...status, spending: spendingByPlugin.get(status.name) }));
      },
    open: {
      needs: 'settings',
      kind: 'sync',
      summary: 'The plugins, with their tools, commands and usage.',
      remote: (plugins) =>
        plugins.map((plugin) => ({
          ...plugin,
          source: withoutSecrets(plugin.source),
          problems: withoutSecrets(plugin.problems),
        })),
    },
  },
  register: { handler: ({ services }) => services.pluginHost.api.register },
  unregister: { handler: ({ services }) => services.pluginHost.api.unregister },
  reload: { handler: ({ services }) => services.pluginHost.api.reload },
};
