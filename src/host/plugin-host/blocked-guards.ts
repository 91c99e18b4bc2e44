import { messageOf } from '../../lib/errors.ts';
import type { HookEvent, Plugin } from '../../sdk/index.ts';
import type { PluginHostServices } from './contract.ts';
import { UntrustedPluginError } from './store/entries.ts';
import { lastHooks } from './store/local-plugins.ts';

const GUARD_EVENTS: HookEvent[] = ['PreToolUse', 'UserPromptSubmit'];

/** Hooks that refuse what the guards of some plugins would have judged. `failures` has, by source, why each did not load. */
export function blockingHooks(
  services: PluginHostServices,
  failures: Map<string, unknown>,
): NonNullable<Plugin['hooks']> {
  const hooks: Plugin['hooks'] = {};
  for (const [source, error] of failures) {
    // A changed plugin's hooks may be unknown by now, so it is taken to have guarded calls.
    const events = lastHooks(services, source) ?? (error instanceof UntrustedPluginError ? ['PreToolUse'] : []);
    const block = `The plugin ${source} may guard this, and cannot run: ${messageOf(error)} To go on without it, the user can run "claw plugins disable".`;
    for (const event of GUARD_EVENTS) if (events.includes(event)) hooks[event] = () => ({ block });
  }
  return hooks;
}
