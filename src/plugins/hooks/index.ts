import type { Context, HookEvent, HookInputs, Host, Plugin } from '../../sdk/index.ts';

const COMMAND_HOOKS = 'command-hooks';

/** Turns the `hooks` setting into function hooks. */
export default {
  name: 'hooks',
  start(host) {
    register(host);
    const stop = host.settings.onChange(() => register(host));
    return async () => stop();
  },
} satisfies Plugin;

/** Only for the events that have a hook, since a PreToolUse hook keeps calls from starting early. */
function register({ settings, plugins }: Host): void {
  const events = Object.keys(settings.get().hooks ?? {}).map((name) => name.replace(/Failure$/, '') as HookEvent);
  if (events.length === 0) return plugins.unregister(COMMAND_HOOKS);
  const hooks = events.map((event) => [
    event,
    async (input: HookInputs[HookEvent], context: Context) => (await import('./fire.ts')).fire(event, input, context),
  ]);
  plugins.register({ name: COMMAND_HOOKS, hooks: Object.fromEntries(hooks) as Plugin['hooks'] });
}
