import { APIConnectionError, APIError } from '@anthropic-ai/sdk/error';
import { unlessAborted } from '../../../../lib/async/abort.ts';
import { codeOf, messageOf, rootCause } from '../../../../lib/errors.ts';
import type { ModelEvent } from '../../contract.ts';
import type { Connection } from '../../providers/connection.ts';
import { ServerError } from '../../server-error.ts';
import { BrokenStreamError, type Exchange, type Protocol } from '../protocol.ts';
import { betasFor } from './betas.ts';
import { ReplyReader } from './reply-reader.ts';
import { encodeRequest } from './request-body.ts';

/** The Messages API, over the Anthropic SDK's client for one provider. */
export function messagesProtocol(connection: Connection): Protocol {
  async function* send({ request, model, signal, onChunk }: Exchange): AsyncGenerator<ModelEvent, void> {
    const reader = new ReplyReader(model, request);
    try {
      const wire = { body: encodeRequest(request, model), betas: betasFor(request, model) };
      // Looking for credentials, or refreshing them, does not heed the signal.
      for await (const chunk of await unlessAborted(connection.post(wire, model, signal), signal)) {
        onChunk(chunk);
        yield* reader.read(chunk);
        if (reader.finished) return;
      }
      yield* reader.end();
      if (!reader.finished) throw new BrokenStreamError('The stream ended early');
    } catch (error) {
      yield* reader.unfinished();
      throw translated(error, connection);
    }
  }

  return {
    host: connection.host,
    get credentialsAdvice() {
      return connection.credentialsAdvice;
    },
    send,
    refreshCache: async (...args) => (await import('./no-reply.ts')).sendForNoReply(connection, ...args),
    renewCredentials: connection.renewCredentials,
  };
}

function translated(error: unknown, { credentialsAdvice }: Connection): unknown {
  if (error instanceof APIConnectionError) {
    const root = rootCause(error);
    // The cloud SDKs report credentials that they cannot find as a failed connection.
    return codeOf(root) ? root : new Error(`${error.message} ${messageOf(root)}\n${credentialsAdvice}`);
  }
  if (!(error instanceof APIError)) return error;
  const text = error.message.replaceAll(/^\d{3} | \(path: \S+\)$/g, '');
  const body = error.error === undefined ? text : JSON.stringify({ type: error.type, error: error.error as unknown });
  return new ServerError(error.status, body, error.headers);
}
