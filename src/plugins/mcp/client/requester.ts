import * as mcp from '@modelcontextprotocol/client';
import { messageOf } from '../../../lib/errors.ts';
import { LoginRequired, SessionExpired } from '../errors.ts';
import { explain, statusOf, type ServerEndpoint, type HandshakeResult } from './handshake.ts';

/** The server did answer, but with something that claw cannot use. */
const BAD_ANSWERS = [
  mcp.SdkErrorCode.InvalidResult,
  mcp.SdkErrorCode.UnsupportedResultType,
  mcp.SdkErrorCode.CapabilityNotSupported,
  mcp.SdkErrorCode.InputRequiredRoundsExceeded,
];

/** These turn down one request. The session, and whatever the server keeps in it, goes on. */
const REFUSALS = [403, 413, 422, 429];

export type Request = <T>(signal: AbortSignal, send: (options: mcp.RequestOptions) => Promise<T>) => Promise<T>;

/** Sends requests under a deadline, words their failures, and calls `lose` once the connection itself is at fault. */
export function requester(
  endpoint: ServerEndpoint,
  { client, link }: HandshakeResult,
  timeout: number,
  lose: (cause: Error) => void,
): Request {
  const subject = `The MCP server "${endpoint.name}"`;

  function failure(error: unknown): Error {
    const code = error instanceof mcp.SdkError ? error.code : undefined;
    if (code === mcp.SdkErrorCode.RequestTimeout) {
      return new Error(`${subject} did not answer within ${timeout / 1000} s. Its "timeout" setting allows longer.`);
    }
    if (error instanceof mcp.ProtocolError || (code !== undefined && BAD_ANSWERS.includes(code))) {
      return new Error(`${subject} answered with an error: ${messageOf(error)}`);
    }
    const cause = explain(link.failure() ?? error, endpoint);
    const status = statusOf(error) ?? 0;
    if (link.transport.sessionId !== undefined && [400, 404].includes(status)) {
      const expired = new SessionExpired(`${subject} refused the request: ${cause.message}`);
      lose(expired);
      return expired;
    }
    if (REFUSALS.includes(status) && !(cause instanceof LoginRequired))
      return new Error(`${subject} refused the request: ${cause.message}`);
    lose(cause);
    if (cause instanceof LoginRequired) return new Error(`${subject} needs a login. The user can ${cause.message}`);
    return new Error(`${subject} failed during the request, so its outcome is unknown: ${cause.message}`);
  }

  client.onclose = () => lose(new Error(link.failure() ?? 'it closed the connection'));
  // A call whose HTTP stream broke would wait out its deadline. A server that cannot be reached ends it now.
  let probe: Promise<unknown> | undefined;
  client.onerror = () => {
    const isModern = client.getProtocolEra() === 'modern';
    probe ??= (isModern ? client.discover({ timeout }) : client.ping({ timeout }))
      .catch(failure)
      .finally(() => (probe = undefined));
  };

  return (signal, send) =>
    send({ signal, timeout, resetTimeoutOnProgress: true }).catch((error: unknown) => {
      throw signal.aborted ? error : failure(error);
    });
}
