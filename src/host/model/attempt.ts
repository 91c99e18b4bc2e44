import type { ModelInfo } from '../../sdk/index.ts';
import type { ModelEvent, ModelRequest } from './contract.ts';
import { BrokenStreamError, type Protocol } from './protocols/protocol.ts';
import { UnfinishedCharge } from './unfinished-charge.ts';
import { Watchdog } from './watchdog.ts';

/** Far above the longest reply that a model may write, so that only a runaway server meets it. */
const MAX_STREAM_BYTES = 256 * 2 ** 20;

export interface AttemptOptions {
  protocol: Protocol;
  request: ModelRequest;
  model: ModelInfo;
  /** The longest silence to put up with. */
  idleMs: number;
  signal: AbortSignal;
}

/** Sends a request once, within the limits that hold for every protocol. It ends with the reply, or throws. */
export async function* attempt(options: AttemptOptions): AsyncGenerator<ModelEvent, void> {
  const { protocol, request, model, idleMs, signal } = options;
  signal.throwIfAborted();
  const controller = new AbortController();
  const cancel = (): void => controller.abort(signal.reason);
  signal.addEventListener('abort', cancel);
  const watchdog = new Watchdog(idleMs, (error) => controller.abort(error));
  const unfinished = new UnfinishedCharge();
  let firstChunk: Uint8Array | undefined;
  let bytes = 0;
  let isFinished = false;

  function onChunk(chunk: Uint8Array): void {
    firstChunk ??= chunk;
    watchdog.restart();
    if ((bytes += chunk.byteLength) > MAX_STREAM_BYTES)
      throw new Error('The server sent more than 256 MB for one reply.');
  }

  try {
    for await (const event of protocol.send({ request, model, signal: controller.signal, onChunk })) {
      unfinished.observe(event);
      if (event.type === 'unfinished') continue;
      signal.throwIfAborted();
      isFinished = event.type === 'reply';
      // Time that the caller spends on an event is not the server's silence.
      watchdog.pause();
      yield withAuthor(event, model);
      watchdog.restart();
    }
  } catch (error) {
    watchdog.pause();
    const charge = isFinished ? undefined : unfinished.total(model);
    if (charge !== undefined) yield withAuthor({ ...charge, type: 'unfinished' }, model);
    if (controller.signal.aborted) throw controller.signal.reason;
    if (!(error instanceof BrokenStreamError) || firstChunk === undefined) throw error;
    const { mismatchIn } = await import('./wrong-protocol.ts');
    throw mismatchIn(new TextDecoder().decode(firstChunk), protocol.host, model) ?? error;
  } finally {
    watchdog.stop();
    signal.removeEventListener('abort', cancel);
    if (!isFinished) controller.abort();
  }
}

/** A named provider's model goes by claw's name for it, which stays the same whatever version the server reports. */
function withAuthor(event: ModelEvent, { id, name, provider, api }: ModelInfo): ModelEvent {
  const model = id === name ? {} : { model: id };
  if (event.type === 'unfinished') return { ...event, ...model };
  return event.type === 'reply' ? { type: 'reply', reply: { ...event.reply, ...model, provider, api } } : event;
}
