import * as z from 'zod';
import { EFFORTS } from '../messages.ts';

const webAddress = z.url({ protocol: /^https?$/, error: 'expected a URL that starts with http:// or https://' });

const oauthSettings = z.object({
  clientId: z.string().min(1),
  authorizeUrl: webAddress,
  tokenUrl: webAddress,
  scopes: z.array(z.string()).optional(),
  callbackPort: z.int().min(0).max(65_535).optional(),
  /** A page of the provider's that shows the code, for a login with no browser on this machine. */
  manualRedirectUrl: webAddress.optional(),
});
export type OAuthSettings = z.output<typeof oauthSettings>;

export const modelSettings = {
  model: z.string().min(1).optional(),
  fallbackModel: z.string().min(1).optional(),
  effort: z.enum(EFFORTS).optional(),
  cacheTtl: z.enum(['5m', '1h']).optional(),
  baseUrl: webAddress.optional(),
  contextWindow: z.int().min(4000).optional(),
  maxOutputTokens: z.int().min(256).optional(),
  maxRetries: z.int().min(0).max(100).optional(),
  streamIdleTimeoutMs: z.int().min(1).max(3_600_000).optional(),
  /** Whether the server understands `defer_loading`, where claw's own guess is wrong. */
  deferTools: z.boolean().optional(),
  /** Whether the server takes a change of effort as a message, where claw's own guess is wrong. */
  effortMessages: z.boolean().optional(),
  /** Whether the server runs the web search tool, where claw's own guess is wrong. */
  webSearch: z.boolean().optional(),
  oauth: oauthSettings.optional(),
};
