import type { Reply, SessionEvent } from '../../sdk/index.ts';
import type { ModelRequest } from '../model/contract.ts';
import type { Agent } from './agent.ts';

/** A request outside the history, such as a summary. Only its retries are shown, and all that it spends is logged. */
export async function* askAside(
  { meter, client, conversation }: Pick<Agent, 'meter' | 'client' | 'conversation'>,
  request: ModelRequest,
  signal: AbortSignal,
): AsyncGenerator<SessionEvent, Reply> {
  let reply: Reply | undefined;
  for await (const event of meter.stream(client, request, signal)) {
    if (event.type === 'retry') yield event;
    if (event.type === 'unfinished') conversation.charge(event);
    if (event.type === 'reply') {
      conversation.charge(event.reply);
      reply = event.reply;
    }
  }
  if (reply === undefined) throw new Error('The model gave no reply.');
  return reply;
}
