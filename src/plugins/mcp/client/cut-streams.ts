import { isJSONRPCRequest, ProtocolErrorCode, type RequestId, type Transport } from '@modelcontextprotocol/client';

const CUT = 'the stream ended before the answer came, so the outcome is unknown';

/** Fails a request once its own stream has ended without an answer, as at a proxy's time limit. The client would wait out the deadline. */
export function failCutStreams(transport: Transport): void {
  const unanswered = new Set<RequestId | undefined>();
  const { onmessage } = transport;
  const send = transport.send.bind(transport);
  transport.onmessage = (message, extra) => {
    if (!('method' in message)) unanswered.delete(message.id);
    onmessage?.(message, extra);
  };
  transport.send = (message, options) => {
    // The client watches the streams of its own subscriptions.
    if (!isJSONRPCRequest(message) || options?.onRequestStreamEnd) return send(message, options);
    const { id } = message;
    unanswered.add(id);
    const onRequestStreamEnd = (): void => {
      if (unanswered.has(id))
        transport.onmessage?.({ jsonrpc: '2.0', id, error: { code: ProtocolErrorCode.InternalError, message: CUT } });
    };
    return send(message, { ...options, onRequestStreamEnd });
  };
}
