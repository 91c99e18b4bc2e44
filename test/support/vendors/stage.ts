import fs from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import * as z from 'zod';
import { openStage } from '../stage.ts';
import { startVendor, type Api, type Vendor, type VendorOptions } from './index.ts';

export interface Target {
  api: Api;
  provider: string;
  /** For `--model`. */
  model: string;
  keyVariable: string;
  urlVariable: string;
  /** The vendor's list price, in dollars for a million tokens. */
  price: { input: number; output: number; cacheRead: number };
  options?: VendorOptions;
}

/** A built-in provider for each protocol. */
export const TARGETS: Target[] = [
  {
    api: 'anthropic',
    provider: 'gateway',
    // The larger models hide their reasoning, which the scenarios follow.
    model: 'claude-haiku-5-5',
    keyVariable: 'ANTHROPIC_API_KEY',
    urlVariable: 'ANTHROPIC_BASE_URL',
    price: { input: 0.1, output: 0.5, cacheRead: 0.01 },
  },
  {
    api: 'openai-responses',
    provider: 'openai',
    model: 'openai/gpt-5.5',
    keyVariable: 'OPENAI_API_KEY',
    urlVariable: 'OPENAI_BASE_URL',
    price: { input: 5, output: 30, cacheRead: 0.5 },
  },
  {
    api: 'openai-chat',
    provider: 'deepseek',
    model: 'deepseek/deepseek-flash',
    keyVariable: 'DEEPSEEK_API_KEY',
    urlVariable: 'DEEPSEEK_BASE_URL',
    price: { input: 0.3, output: 1.2, cacheRead: 0.006 },
    options: { dialect: 'deepseek' },
  },
  {
    api: 'gemini',
    provider: 'google',
    model: 'google/gemini-3.8-flash',
    keyVariable: 'GEMINI_API_KEY',
    urlVariable: 'GOOGLE_GEMINI_BASE_URL',
    price: { input: 1.5, output: 7.5, cacheRead: 0.15 },
  },
];

const runResult = z.looseObject({
  is_error: z.boolean(),
  result: z.string(),
  session_id: z.string(),
  total_cost_usd: z.number().nullable(),
  usage: z.looseObject({ input_tokens: z.number(), output_tokens: z.number(), cache_read_input_tokens: z.number() }),
});
const loggedReply = z.object({ reply: z.looseObject({ model: z.string(), provider: z.string().optional() }) });

/** A stage with a server and a key for every target. A test fails if a server refuses a request or sees another's key. */
export async function openVendorStage(options: VendorOptions = {}) {
  const stage = await openStage();
  const servers = new Map<string, Vendor>();

  /** Starts a server, and puts its own key in `keyVariable`. */
  async function serve(api: Api, keyVariable: string, own: VendorOptions = {}): Promise<Vendor> {
    const key = `value-of-${keyVariable}`;
    const vendor = await startVendor(api, { key, ...options, ...own });
    stage.env[keyVariable] = key;
    servers.set(keyVariable, vendor);
    onTestFinished(() => {
      vendor.close();
      expect(vendor.refusals).toEqual([]);
      const sent = JSON.stringify([vendor.traffic, vendor.requests.map(({ raw }) => raw)]);
      expect(sent.match(/value-of-\w+/g)?.filter((seen) => seen !== key) ?? []).toEqual([]);
    });
    return vendor;
  }

  for (const { api, keyVariable, urlVariable, options: own } of TARGETS) {
    stage.env[urlVariable] = (await serve(api, keyVariable, own)).baseUrl;
  }

  return {
    ...stage,
    serve,
    vendorOf: ({ keyVariable }: Target) => servers.get(keyVariable)!,
    settings: (settings: object) => stage.write(`${stage.home}/.claw/settings.json`, settings),
    /** Runs one prompt, and gives its JSON result with what it wrote to stderr. */
    async ask(model: string, prompt: string, ...flags: string[]) {
      const { stdout, stderr } = await stage.claw([
        '-p',
        prompt,
        '--model',
        model,
        '--output-format',
        'json',
        ...flags,
      ]);
      return { ...runResult.parse(JSON.parse(String(stdout))), stderr: String(stderr) };
    },
    /** The replies in a conversation's log. */
    loggedReplies(sessionId: string) {
      const [log = ''] = fs.globSync(`${stage.home}/{.claw,.local}/**/*${sessionId}.jsonl`);
      const lines = fs.readFileSync(log, 'utf8').trim().split('\n');
      return lines.flatMap((line) => loggedReply.safeParse(JSON.parse(line)).data?.reply ?? []);
    },
  };
}
