import type { PromptSection, ToolManifest } from '../../sdk/index.ts';
import type { ToolSpec } from './ports.ts';

const SEARCH_TOOL = 'ToolSearch';
/** A plugin with more deferred tools than this is named by a few of them and a count. */
const MAX_NAMES_A_PLUGIN = 20;

export function toSpec({ name, description, inputSchema }: ToolManifest): ToolSpec {
  return { name, description, input_schema: inputSchema };
}

/** The tools that a new prefix holds: those that are not deferred, and those that the model has already loaded. */
export function initialTools(offered: readonly ToolManifest[], loaded: readonly ToolSpec[]): ToolSpec[] {
  const canSearch = offered.some(({ name }) => name === SEARCH_TOOL);
  return offered
    .filter((tool) => !tool.deferred || !canSearch || loaded.some(({ name }) => name === tool.name))
    .map(toSpec);
}

/** How the tools on offer differ from the listed ones. The list itself never changes, since the cache is bound to it. */
export function toolSections(
  offered: readonly ToolManifest[],
  listed: readonly ToolSpec[],
  expected: readonly string[],
): PromptSection[] {
  const byName = new Map(offered.map((tool) => [tool.name, tool]));
  const sections = listed.flatMap((spec): PromptSection[] => {
    const tool = byName.get(spec.name);
    const key = `tool ${spec.name}`;
    if (tool === undefined) return [{ key, text: `The tool ${spec.name} is not available.` }];
    return isCurrent(spec, tool)
      ? []
      : [{ key, text: `The tool ${spec.name} has changed to: ${JSON.stringify(toSpec(tool))}` }];
  });

  // A loaded tool stays in this text, or each load would be news.
  const findable = offered.filter((tool) => tool.deferred || !listed.some(({ name }) => name === tool.name));
  const names = Map.groupBy(findable, ({ plugin }) => plugin)
    .values()
    .map(nameTools)
    .toArray();
  const awaited = expected.filter((prefix) => !offered.some(({ name }) => name.startsWith(prefix)));
  names.push(...awaited.map((prefix) => `${prefix}* (still connecting)`));
  if (names.length === 0 || !byName.has(SEARCH_TOOL)) return sections;
  return [...sections, { key: 'more tools', text: `More tools, to load with ${SEARCH_TOOL}: ${names.join(', ')}` }];
}

function nameTools(tools: readonly ToolManifest[]): string {
  const names = tools.map(({ name }) => name);
  return names.length > MAX_NAMES_A_PLUGIN
    ? `${names.slice(0, 5).join(', ')} and ${names.length - 5} more like them`
    : names.join(', ');
}

const confirmed = new WeakMap<ToolSpec, ToolManifest>();

function isCurrent(spec: ToolSpec, tool: ToolManifest): boolean {
  if (confirmed.get(spec) === tool) return true;
  const isSame =
    spec.description === tool.description && JSON.stringify(spec.input_schema) === JSON.stringify(tool.inputSchema);
  if (isSame) confirmed.set(spec, tool);
  return isSame;
}
