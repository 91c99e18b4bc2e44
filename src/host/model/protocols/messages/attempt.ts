import { unlessAborted } from '../../../../lib/async/abort.ts';
import type { ModelInfo } from '../../../../sdk/index.ts';
import type { ModelEvent, ModelRequest } from '../../contract.ts';
import { BrokenStreamError, StalledStreamError } from '../../failures.ts';
import type { Connection } from '../../providers/connection.ts';
import { betasFor } from './betas.ts';
import { ReplyReader } from './reply-reader.ts';
import { encodeRequest } from './request-body.ts';

export interface AttemptOptions {
  connection: Connection;
  request: ModelRequest;
  model: ModelInfo;
  /** The longest silence to put up with. */
  idleMs: number;
  signal: AbortSignal;
}

/** Sends a request once. It ends with the reply, or throws. */
export async function* attempt(options: AttemptOptions): AsyncGenerator<ModelEvent, void> {
  const { connection, request, model, idleMs, signal } = options;
  signal.throwIfAborted();
  const reader = new ReplyReader(model.id, request);
  const controller = new AbortController();
  const cancel = (): void => controller.abort(signal.reason);
  signal.addEventListener('abort', cancel);
  // Time that the caller spends on an event is not the server's silence.
  let isWaiting = true;
  const watchdog = setTimeout(() => {
    if (isWaiting) controller.abort(new StalledStreamError(`The server sent nothing for ${idleMs / 1000} s`));
  }, idleMs);

  try {
    const posted = connection.post(
      { body: encodeRequest(request, model), betas: betasFor(request, model) },
      model,
      controller.signal,
    );
    // Looking for credentials, or refreshing them, does not heed the signal.
    const { contentType, chunks } = await unlessAborted(posted, controller.signal);
    watchdog.refresh();
    for await (const chunk of chunks) {
      isWaiting = false;
      for (const event of reader.read(chunk)) {
        signal.throwIfAborted();
        yield event;
      }
      if (reader.finished) return;
      isWaiting = true;
      watchdog.refresh();
    }
    yield* reader.end();
    if (reader.finished) return;
    if (reader.started || !/html|json/.test(contentType)) throw new BrokenStreamError('The stream ended early');
    throw new Error(
      `${connection.host} answered with ${contentType} in place of an event stream. Check that the base URL names a server for the Messages API.`,
    );
  } catch (error) {
    const failure: unknown = controller.signal.aborted ? controller.signal.reason : error;
    yield* reader.unfinished();
    throw failure;
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener('abort', cancel);
    if (!reader.finished) controller.abort();
  }
}
