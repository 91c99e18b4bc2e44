import * as z from 'zod';
import { EFFORTS, MODEL_APIS } from '../messages.ts';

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

const contextWindow = z.int().min(4000).optional();
const maxOutputTokens = z.int().min(256).optional();
const rate = z.number().min(0);

/** A misspelt `baseUrl` must not be passed over, since the conversation would then go to the vendor. */
function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape).join(', ');
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? `there is no field ${issue.keys[0]}. The fields are ${known}` : undefined,
  });
}

const providerModel = fields({
  contextWindow,
  maxOutputTokens,
  reasoning: z.boolean().optional(),
  images: z.boolean().optional(),
  price: fields({ input: rate, output: rate, cacheRead: rate.optional(), cacheWrite: rate.optional() }).optional(),
});
const providerModels = z.record(
  z.string(),
  providerModel,
  'expected a list of names, or an object with facts for each name',
);
const nameList = z.array(z.string()).transform((names) => Object.fromEntries(names.map((name) => [name, {}])));

/** For a built-in provider, each field replaces claw's own. Any other needs `api` and `baseUrl`. */
const providerSettings = fields({
  api: z.enum(MODEL_APIS).optional(),
  baseUrl: webAddress.optional(),
  // Some keys would pass for a name in lower case, and would then be shown in messages.
  apiKeyEnv: z
    .string()
    .regex(
      /^[A-Z_][A-Z\d_]*$/,
      'expected a variable\'s name in capitals, such as LAB_KEY. For a key itself, use "claw login"',
    )
    .optional(),
  headers: z.record(z.string().regex(/^[\w-]+$/), z.string()).optional(),
  models: z
    .preprocess(
      (value: string[] | z.input<typeof providerModels>) => nameList.safeParse(value).data ?? value,
      providerModels,
    )
    .optional(),
});
export type ProviderSettings = z.output<typeof providerSettings>;

const providers = z.record(
  z.string().regex(/^(?!(anthropic|bedrock|vertex|foundry|gateway)$)[a-z\d][\w-]*$/i),
  providerSettings,
  {
    error: ({ code }) =>
      code === 'invalid_key'
        ? "a provider's name is letters, digits, _ and -, and is not anthropic, bedrock, vertex, foundry or gateway"
        : undefined,
  },
);

export const modelSettings = {
  model: z.string().min(1).optional(),
  fallbackModel: z.string().min(1).optional(),
  effort: z.enum(EFFORTS).optional(),
  cacheTtl: z.enum(['5m', '1h']).optional(),
  baseUrl: webAddress.optional(),
  providers: providers.optional(),
  contextWindow,
  maxOutputTokens,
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
