import * as z from 'zod';
import type { JsonObject, ModelApi, Reply, ToolOutput } from '../../../sdk/index.ts';

export interface SearchInput {
  query: string;
  allowed_domains?: string[];
  blocked_domains?: string[];
}

const MAX_SEARCHES = 5;
const INSTRUCTIONS =
  "Search the web for the user's query. Report briefly what the results say, with exact names, versions and dates. Say so if they do not answer it.";

const source = z.object({ url: z.string(), title: z.string().nullish(), page_age: z.string().nullish() });
const outcome = z.union([z.array(source), z.object({ error_code: z.string() })]);

/** Has the API run its own search tool, in a request apart from the conversation, which the raw pages would flood. */
export async function search(input: SearchInput, model: ModelApi, signal: AbortSignal): Promise<ToolOutput> {
  const { webSearchTool, id } = model.current();
  if (webSearchTool === undefined) throw new Error(`There is no web search for ${id} on this provider.`);
  const tool = {
    type: webSearchTool,
    name: 'web_search',
    max_uses: MAX_SEARCHES,
    // Otherwise the newer tool searches from inside code execution, and the results do not come back.
    ...(webSearchTool !== 'web_search_20250305' && { allowed_callers: ['direct'] }),
    ...domainFilter(input),
  };
  return report(await model.complete({ system: INSTRUCTIONS, prompt: input.query, serverTools: [tool], signal }));
}

/** The API takes one list or the other, of names without a scheme. */
function domainFilter({ allowed_domains = [], blocked_domains = [] }: SearchInput): JsonObject {
  const bare = (domains: string[]): string[] => domains.map((domain) => domain.trim().replace(/^https?:\/\//i, ''));
  if (allowed_domains.length > 0 && blocked_domains.length > 0) {
    throw new Error('Give allowed_domains or blocked_domains, not both.');
  }
  if (allowed_domains.length > 0) return { allowed_domains: bare(allowed_domains) };
  return blocked_domains.length > 0 ? { blocked_domains: bare(blocked_domains) } : {};
}

function report({ content, stopReason }: Reply): ToolOutput {
  const outcomes = content.flatMap((block) =>
    block.type === 'web_search_tool_result' ? [outcome.safeParse(block.content).data ?? []] : [],
  );
  const sources = new Map(
    outcomes.flatMap((found) => (Array.isArray(found) ? found : [])).map((one) => [one.url, one]),
  );
  const errors = outcomes.flatMap((found) => ('error_code' in found ? [found.error_code] : []));
  if (sources.size === 0 && errors.length > 0)
    throw new Error(`The search failed: ${[...new Set(errors)].join(', ')}.`);
  // Each citation starts a new block, even in the middle of a sentence.
  const summary = content.map((block) =>
    block.type === 'text' ? block.text : block.type === 'server_tool_use' ? '\n\n' : '',
  );
  const links = [...sources.values()].map(
    ({ url, title, page_age }) => `[${title || url}](${url})${page_age ? `, ${page_age}` : ''}`,
  );
  const parts = [
    outcomes.length === 0 && 'No search was run, so the following does not come from the web.',
    summary.join('').trim(),
    stopReason !== 'end_turn' && `The summary is incomplete (${stopReason}).`,
    links.length > 0 ? `Sources:\n${links.map((link) => `- ${link}`).join('\n')}` : 'No pages were found.',
  ];
  return { content: parts.filter(Boolean).join('\n\n'), details: { type: 'list', items: [...sources.keys()] } };
}
