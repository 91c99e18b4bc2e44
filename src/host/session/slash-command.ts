import { messageOf } from '../../lib/errors.ts';
import { statOf } from '../../lib/files/paths.ts';
import { randomId } from '../../lib/random-id.ts';
import { nearest } from '../../lib/text/nearest.ts';
import type { CommandOutput } from '../../sdk/index.ts';
import type { AgentContext } from './agent-context.ts';

/** An unknown name of any other shape is more likely a file or a pattern than a typo. */
const isPlainName = (name: string): boolean => /^[\p{L}\p{N}_][\p{L}\p{N}_:-]*$/u.test(name);

/** Runs the slash command that `text` holds. Resolves to undefined if it is an ordinary prompt, as one that starts with a path is. */
export async function runSlashCommand(
  agent: AgentContext,
  text: string,
  signal: AbortSignal,
): Promise<CommandOutput | undefined> {
  if (!text.trimStart().startsWith('/')) return undefined;
  const [, name, line = ''] = /^\s*\/([^\s/]+)(?:\s+(.*))?$/s.exec(text) ?? [];
  if (name === undefined) return undefined;
  const { pluginHost, overrides, secrets } = agent.services;
  if (pluginHost.findCommand(name) === undefined) await pluginHost.expectedTools.waitFor(name, signal);
  const command = pluginHost.findCommand(name) ?? pluginHost.findCommand(name.toLowerCase());
  if (command === undefined) {
    if (!isPlainName(name) || statOf(`/${name}`) !== undefined) return undefined;
    const guess = nearest(
      name.toLowerCase(),
      pluginHost.commands().map(({ manifest }) => manifest.name),
    );
    throw new Error(
      `There is no command /${name}. ${guess === undefined ? '/help lists them.' : `Did you mean /${guess}?`}`,
    );
  }
  // Typing a command is the approval that any other mode would ask for.
  const { requiredPermission, plugin, uses = [], immediate } = command.manifest;
  if (overrides.mode === 'read-only' && requiredPermission !== 'read-only') {
    throw new Error(`/${name} needs ${requiredPermission}, and the mode is read-only. Change it with /permissions.`);
  }
  const run = (): Promise<CommandOutput> => command.run(line.trim(), agent.contextFor(plugin, signal));
  const doesWork = !immediate && uses.some((capability) => ['model', 'agents', 'tools'].includes(capability));
  const output = await (doesWork ? asWork(agent, text.trim(), run) : run());
  if (output.prompt === undefined) return output;
  secrets.expectChanges();
  return { ...output, prompt: secrets.mask(output.prompt, line) };
}

/** What such a command changes is a step of undo. If it was paid for, its answer is kept, for a resume and for the model. */
async function asWork(agent: AgentContext, line: string, run: () => Promise<CommandOutput>): Promise<CommandOutput> {
  const { conversation, services } = agent;
  const { requests } = conversation.spending;
  const promptId = randomId();
  function keep(answer: string): void {
    if (conversation !== agent.conversation || conversation.spending.requests === requests) return;
    conversation.record({ type: 'prompt', text: line, blocks: [] }, undefined, promptId);
    conversation.recordText(agent.model, services.secrets.mask(answer.trim() || 'The command is done.'));
  }
  await services.checkpoints.promptStarted(promptId, line);
  try {
    const output = await run();
    const texts = (output.views ?? []).flatMap((view) => ('text' in view ? view.text : []));
    if (output.prompt === undefined) keep(texts.join('\n\n'));
    return output;
  } catch (error) {
    keep(`The command did not finish: ${messageOf(error)}`);
    throw error;
  } finally {
    await services.checkpoints.promptEnded();
  }
}
