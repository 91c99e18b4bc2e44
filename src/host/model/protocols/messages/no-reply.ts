import { json } from 'node:stream/consumers';
import * as z from 'zod';
import type { ModelInfo } from '../../../../sdk/index.ts';
import type { Charge, ModelRequest } from '../../contract.ts';
import { costOf } from '../../cost.ts';
import type { Connection } from '../../providers/connection.ts';
import { betasFor } from './betas.ts';
import { encodeRequest } from './request-body.ts';

const count = z.number().catch(0);
const answer = z.object({
  usage: z.object({
    input_tokens: count,
    output_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
  }),
});

/** The server reads the prompt and writes nothing. Such a request may not stream. */
export async function sendForNoReply(
  connection: Connection,
  request: ModelRequest,
  model: ModelInfo,
  signal: AbortSignal,
): Promise<Charge> {
  const body = encodeRequest(request, model, { max_tokens: 0 });
  const chunks = await connection.post({ body, betas: betasFor(request, model) }, model, signal);
  const { usage } = answer.parse(await json(chunks));
  const hourCacheTokens = request.cacheTtl === '1h' ? usage.cache_creation_input_tokens : 0;
  return { model: model.id, usage, costUsd: costOf(model.price, { usage, hourCacheTokens }) };
}
