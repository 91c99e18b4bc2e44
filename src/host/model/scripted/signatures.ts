import { hash } from 'node:crypto';
import { boundPrefix, type RequestBody } from './request-rules.ts';

/** Binds a thinking block's text, and all that comes before message `count`. */
export function signatureFor(text: string, body: RequestBody, count?: number): string {
  return `${hash('sha1', text)}.${hash('sha1', boundPrefix(body, count))}`;
}

/**
 * The request as the model reads it, and the indexes of the messages whose thinking was dropped for following another
 * prefix. It throws if a block was changed, or is stale in a request that does not ask for `drop_block`.
 */
export function checkSignatures(sent: RequestBody): { body: RequestBody; dropped: number[] } {
  const body = { ...sent, messages: [...sent.messages] };
  const dropped: number[] = [];
  for (const [index, message] of sent.messages.entries()) {
    const thoughts = message.content.filter(({ type }) => type === 'thinking');
    const invalid = `messages.${index}: Invalid signature in thinking block`;
    if (thoughts.some(({ thinking = '', signature }) => !signature?.startsWith(hash('sha1', thinking))))
      throw new Error(invalid);
    if (thoughts.every(({ thinking = '', signature }) => signature === signatureFor(thinking, body, index))) continue;
    if (sent.thinking?.block_binding?.prefix_mismatch_behavior !== 'drop_block') {
      throw new Error(`${invalid}. The block is bound to a different conversation`);
    }
    body.messages[index] = { ...message, content: message.content.filter((block) => !thoughts.includes(block)) };
    dropped.push(index);
  }
  return { body, dropped };
}
