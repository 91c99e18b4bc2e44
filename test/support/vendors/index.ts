import { startAnthropic } from './anthropic.ts';
import type { Api, Vendor, VendorOptions } from './contract.ts';
import { gemini } from './gemini/protocol.ts';
import { openAiChat } from './openai/chat.ts';
import { openAiResponses } from './openai/responses.ts';
import { serveProtocol } from './server.ts';

export { APIS } from './contract.ts';
export type { Api, ChatDialect, HistoryItem, Vendor, VendorOptions, VendorRequest, VendorStep } from './contract.ts';

/** A server on loopback that plays a script in a vendor's protocol, and refuses what that vendor refuses. */
export function startVendor(api: Api, options: VendorOptions = {}): Promise<Vendor> {
  switch (api) {
    case 'anthropic':
      return startAnthropic(options);
    case 'openai-responses':
      return serveProtocol(api, openAiResponses(), options);
    case 'openai-chat':
      return serveProtocol(api, openAiChat(options.dialect ?? 'openai'), options);
    case 'gemini':
      return serveProtocol(api, gemini(), options);
  }
}
