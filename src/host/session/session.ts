import { nearest } from '../../lib/text/nearest.ts';
import type { Plugin, ToolManifest } from '../../sdk/index.ts';
import { missingCredentials } from '../model/index.ts';
import { createHost } from '../plugin-api/index.ts';
import type { Prompt, Session } from './contract.ts';
import { Prompting } from './prompting.ts';
import { Runtime } from './runtime.ts';
import { isNamedIn, mainScope } from './scope.ts';
import type { Services } from './services.ts';
import { runSlashCommand } from './slash-command.ts';
import { Turns } from './turn.ts';

/** Starts the plugins, and returns the session that front ends drive. */
export async function startSession(services: Services): Promise<Session> {
  const { options, registry, processes, outbox, state } = services;
  const runtime = new Runtime(services, mainScope(services), createHost);
  const prompting = new Prompting(runtime);
  const lifetime = new AbortController();
  const turns = new Turns(services, {
    started: () => runtime.sessionHooks.stopWaiting(),
    ended: () => runtime.sessionHooks.awaitPerson(lifetime.signal),
  });
  services.person.onApproval = (request, signal) => runtime.sessionHooks.announceApproval(request, signal);
  let closing: Promise<void> | undefined;

  async function close(): Promise<void> {
    lifetime.abort();
    await turns.close();
    await runtime.sessionHooks.end('exit');
    services.client.close();
    await Promise.allSettled([registry.close(), services.checkpoints.close()]);
    await processes.close();
    await services.writes.close();
    state.conversation.close();
  }

  try {
    await registry.start(runtime.host);
    registerOwnPlugins(services);
  } catch (error) {
    await close();
    throw error;
  }
  const tools = runtime.host.tools.list();
  const warnings = [
    ...services.config.notices(),
    ...services.permissions.deadRules(tools),
    ...unknownToolNames(options.onlyTools ?? [], tools),
  ];
  for (const text of warnings) outbox.warn(text);
  services.config.markReviewed();
  if (options.interactive) {
    const missing = missingCredentials(services.workspace, services.config);
    if (missing !== undefined) outbox.warn(missing);
    // With a trust question still to come, the hooks wait for the first prompt.
    if (services.config.trust().pending.length === 0) void runtime.sessionHooks.start(lifetime.signal);
  }

  return {
    host: runtime.host,
    prompt: (prompt, signal) => turns.run((turn) => prompting.prompt(toPrompt(prompt), turn), signal),
    shell: (command, signal) => turns.run((turn) => prompting.shell(command, turn), signal),
    runCommand: (text, signal) => runSlashCommand(runtime, text, signal),
    steer: (prompt) => void prompting.steering.push(toPrompt(prompt)),
    takeSteering: () => prompting.steering.splice(0),
    subscribe: outbox.subscribe,
    close: () => (closing ??= close()),
  };
}

function toPrompt(prompt: string | Prompt): Prompt {
  return typeof prompt === 'string' ? { text: prompt } : prompt;
}

/** The caller asked for these by name, so one that cannot load is an error rather than a warning. */
function registerOwnPlugins({ options: { tools, plugins = [] }, structuredOutput, registry }: Services): void {
  const own: Plugin[] = [...plugins];
  if (tools !== undefined) own.push({ name: 'custom', tools });
  if (structuredOutput !== undefined) own.push(structuredOutput.plugin);
  const problems = own.flatMap((plugin) => registry.api.register(plugin));
  if (problems.length > 0) throw new Error(problems.join('\n'));
}

function unknownToolNames(names: string[], tools: ToolManifest[]): string[] {
  const known = tools.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  const unknown = names.filter((name) => !name.startsWith('mcp__') && !tools.some((tool) => isNamedIn([name], tool)));
  return unknown.map((name) => {
    const guess = nearest(name, known);
    return `--tools names ${name}, which is not a tool.${guess === undefined ? '' : ` Did you mean ${guess}?`}`;
  });
}
