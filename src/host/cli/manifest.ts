import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { readJsonAs } from '../../lib/schema/parse-json.ts';
import type { Host } from '../../sdk/index.ts';

/** What happens between the command and the first request, in order. */
const STARTUP_PHASES = [
  { name: 'launch', description: 'Check Node, and load the bundle through the code cache.' },
  { name: 'parse', description: 'Choose the command and parse its flags.' },
  { name: 'config', description: 'Find the project, merge the settings and apply trust.' },
  { name: 'conversation', description: 'Start a conversation, or read the log of a resumed one.' },
  { name: 'plugins', description: "Read the plugins' manifests. MCP servers connect in the background." },
  { name: 'briefing', description: 'Gather memory files, the git state and the tool list.' },
  { name: 'request', description: 'Log the prompt and send it. Workers and the sandbox start on first use.' },
];

const named = z.array(z.looseObject({ name: z.string() }));
const manifestSchema = z.object({ tools: named, commands: named, startupPhases: named.default([]) });

type Manifest = z.output<typeof manifestSchema>;

export function describeManifest({ tools, version }: Host): Manifest & { version: string } {
  return {
    version,
    tools: tools
      .list()
      .map(({ name, aliases = [], description, plugin, requiredPermission, inputSchema, ...tool }) => ({
        name,
        aliases,
        description,
        plugin,
        requiredPermission,
        concurrencySafe: tool.concurrencySafe === true,
        deferred: tool.deferred === true,
        available: tool.unavailable === undefined,
        unavailable: tool.unavailable,
        inputSchema,
      })),
    commands: tools.commands().map(({ name, aliases = [], description, plugin, requiredPermission, argsSchema }) => ({
      name,
      aliases,
      description,
      plugin,
      requiredPermission,
      argsSchema,
    })),
    startupPhases: STARTUP_PHASES,
  };
}

/** A line for each thing that differs from the manifest in `file`. Fields that the file lacks are not compared. */
export function compareManifest(own: Manifest, file: string): string[] {
  const other = readJsonAs(manifestSchema, file, `${file} is not a manifest. Make one with "claw manifest > file".`);
  const kinds = [
    ['tool', 'tools'],
    ['command', 'commands'],
    ['phase', 'startupPhases'],
  ] as const;
  return kinds.flatMap(([kind, key]) => {
    if (key === 'startupPhases' && other[key].length === 0) return [];
    const theirs = new Map(other[key].map((item) => [item.name.replace(/^\//, ''), item]));
    const lines = own[key].flatMap((item) => {
      const counterpart = theirs.get(item.name);
      if (counterpart === undefined) return `+ ${kind} ${item.name}`;
      theirs.delete(item.name);
      const changed = Object.keys(counterpart).filter(
        (field) => field !== 'name' && !isDeepStrictEqual(counterpart[field], item[field]),
      );
      return changed.length === 0 ? [] : `~ ${kind} ${item.name}: ${changed.join(', ')}`;
    });
    return [...lines, ...theirs.keys().map((name) => `- ${kind} ${name}`)];
  });
}
