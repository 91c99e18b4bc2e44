import { confirm, defineCommand, type PluginStatus } from '../../../sdk/index.ts';

export default defineCommand({
  name: 'reload',
  description: 'Load changed plugins, settings, commands and skills',
  requiredPermission: 'read-only',
  async run(_args, { host, ask }) {
    const thirdParty = (): PluginStatus[] => host.plugins.list().filter(({ isolated }) => isolated);
    const before = thirdParty();
    await host.settings.reload();
    const { pending } = host.settings.trust();
    if (pending.length > 0) {
      const isTrusted = await confirm(ask, 'Trust what this project now runs and allows?', [
        { type: 'list', items: pending },
      ]);
      const text =
        'The changes are not trusted, so plugins and restrictions stay as they were. Run "claw trust" to review them.';
      if (!isTrusted) return { views: [{ type: 'text', text }], isError: true };
      await host.settings.grantTrust();
    }
    await host.plugins.reload();

    const after = thirdParty();
    const problems = after.flatMap((plugin) => plugin.problems);
    const items = [...changes(before, after), ...problems];
    if (items.length === 0) return 'Reloaded. No plugin has changed.';
    return { views: [{ type: 'list', items }], isError: problems.length > 0 };
  },
});

function changes(before: PluginStatus[], after: PluginStatus[]): string[] {
  const revisions = (plugins: PluginStatus[]): Map<string, string | undefined> =>
    new Map(plugins.filter(({ state }) => state === 'loaded').map(({ name, revision }) => [name, revision]));
  const [old, now] = [revisions(before), revisions(after)];
  const changed = [...now].filter(([name, revision]) => old.get(name) !== revision);
  return [
    ...changed.map(([name]) => `${old.has(name) ? 'Reloaded' : 'Loaded'} ${name}.`),
    ...[...old.keys()].filter((name) => !now.has(name)).map((name) => `Unloaded ${name}.`),
  ];
}
