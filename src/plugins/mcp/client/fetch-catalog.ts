import type { Client, RequestOptions } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { messageOf } from '../../../lib/errors.ts';
import { schemaProblem } from '../../../lib/schema/api-schema.ts';
import { portableSchema } from '../../../lib/schema/portable-schema.ts';
import { serverPrompt, serverTool, type ServerCatalog, type ServerPrompt, type ServerTool } from '../catalog.ts';

const MAX_ENTRIES = 5000;
const MAX_PAGES = 500;
const MAX_DESCRIPTION = 4000;
const MAX_INSTRUCTIONS = 2000;

const listedTool = z.object({
  name: z.string().min(1),
  description: z.string().nullish().catch(undefined),
  inputSchema: z.unknown().optional(),
});

/** Asks a connected server for all that it offers. */
export async function fetchCatalog(client: Client, options: RequestOptions): Promise<ServerCatalog> {
  const offers = client.getServerCapabilities() ?? {};
  const problems: string[] = [];
  const withoutPrompts = (error: unknown): [] => {
    problems.push(`its prompts are left out: ${messageOf(error)}`);
    return [];
  };
  const [tools, prompts] = await Promise.all([
    offers.tools ? listAll(client, 'tools', options) : [],
    offers.prompts ? listAll(client, 'prompts', options).catch(withoutPrompts) : [],
  ]);
  return {
    instructions: client.getInstructions()?.slice(0, MAX_INSTRUCTIONS).toWellFormed() ?? '',
    tools: keepUsable('tool', tools, toolOf, problems),
    prompts: keepUsable('prompt', prompts, promptOf, problems),
    hasResources: offers.resources !== undefined,
    problems,
  };
}

/** The client's own listing refuses the whole list over one bad entry, so the pages are read unchecked. */
async function listAll(client: Client, kind: 'tools' | 'prompts', options: RequestOptions): Promise<unknown[]> {
  const pageSchema = z.looseObject({ nextCursor: z.string().nullish() });
  // By their JSON, since a server that ignores the cursor sends a page again.
  const entries = new Map<string, unknown>();
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES && entries.size <= MAX_ENTRIES; pages++) {
    const known = entries.size;
    const page = await client.request({ method: `${kind}/list`, params: { cursor } }, pageSchema, options);
    for (const entry of z.array(z.unknown(), `its list of ${kind} is not a list`).parse(page[kind]))
      entries.set(JSON.stringify(entry), entry);
    const isLast = !page.nextCursor || (page.nextCursor === cursor && entries.size === known);
    if (isLast && entries.size <= MAX_ENTRIES) return [...entries.values()];
    cursor = page.nextCursor ?? undefined;
  }
  throw new Error(`its list of ${kind} is longer than ${MAX_ENTRIES} entries or ${MAX_PAGES} pages`);
}

/** `read` returns an entry, or the reason why it cannot be used. */
function keepUsable<T extends { name: string }>(
  kind: string,
  entries: unknown[],
  read: (entry: unknown) => T | string,
  problems: string[],
): T[] {
  const usable = new Map<string, T>();
  for (const entry of entries) {
    const name = listedTool.safeParse(entry).data?.name;
    if (name === undefined) problems.push(`a ${kind} without a name is left out`);
    else if (usable.has(name)) problems.push(`a second ${kind} named "${name}" is left out`);
    else {
      const result = read(entry);
      if (typeof result === 'string') problems.push(`the ${kind} "${name}" is disabled: ${result}`);
      else usable.set(name, result);
    }
  }
  return [...usable.values()];
}

/** A listed tool with a schema that the API takes, or the reason why it cannot have one. */
function toolOf(entry: unknown): ServerTool | string {
  const { name, description, inputSchema } = listedTool.parse(entry);
  const given = serverTool.shape.inputSchema.safeParse(inputSchema ?? {}).data;
  if (given === undefined || Array.isArray(given)) return 'its input schema is not an object';
  // Servers often send `{}` for a tool without input, and null for an empty `required` or `properties`.
  const own = { type: 'object', ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)) };
  // The server checks its input itself, so a schema of an older draft loses nothing by being rewritten.
  const ownProblem = schemaProblem(own);
  const schema = ownProblem === undefined || ![own.type].flat().includes('object') ? own : portableSchema(own);
  const problem = ownProblem && schemaProblem(schema);
  if (problem !== undefined) return `its input schema is unusable (${problem})`;
  return {
    name,
    description: (description?.trim() || name).slice(0, MAX_DESCRIPTION).toWellFormed(),
    inputSchema: schema,
    ...(schema !== own && { originalSchema: own }),
  };
}

function promptOf(entry: unknown): ServerPrompt | string {
  return serverPrompt.safeParse(entry).data ?? 'its arguments are malformed';
}
