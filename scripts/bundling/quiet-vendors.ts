import type { Plugin } from 'rolldown';
import { rewrite } from './rewrite.ts';

/**
 * The SDKs under pi-ai take settings from `process.env`, which may be another provider's or another session's, and they
 * log to the terminal. Google's build for the web does neither, and leaves out its libraries for signing in.
 */
export const quietVendors: Plugin = rewrite(
  'quiet-vendors',
  /node_modules\/(openai|@earendil-works\/pi-ai)\/.*\.m?js$/,
  {
    "the OpenAI SDK's readEnv": (code) =>
      code.replace('globalThis.process.env?.[env]?.trim() || undefined', 'undefined'),
    "the OpenAI SDK's log level": (code) => code.replace("defaultLogLevel = 'warn'", "defaultLogLevel = 'off'"),
    "pi-ai's import of Google's SDK": (code) => code.replace('from "@google/genai"', 'from "@google/genai/web"'),
  },
);
