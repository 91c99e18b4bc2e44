import type { EditFormat, PermissionMode, PromptSection, ToolManifest, ToolRole } from '../../sdk/index.ts';
import type { History } from '../history/history.ts';
import type { ToolSpec } from '../model/contract.ts';

/** A plugin with more deferred tools than this is named by a few of them and a count. */
const MAX_NAMES_A_PLUGIN = 20;
/** Past this in all, each plugin but claw's own is named by one tool. */
const MAX_NAMES_CHARS = 1500;

export function toSpec({ name, description, inputSchema, grammar }: ToolManifest): ToolSpec {
  return { name, description, input_schema: inputSchema, ...(grammar !== undefined && { grammar }) };
}

/** Leaves out the tools that edit in another format, unless they are the only ones. */
export function withEditFormat(tools: ToolManifest[], format: EditFormat): ToolManifest[] {
  if (!tools.some(({ editFormat }) => editFormat === format)) return tools;
  return tools.filter(({ editFormat = format }) => editFormat === format);
}

/** The model does not hear of a tool that has nothing to do as things stand, unless it is listed already. */
export function usefulTools(
  offered: readonly ToolManifest[],
  { isCompacted, tools }: History,
  { canAsk, mode, inherited }: { canAsk: boolean; mode: PermissionMode; inherited: readonly ToolSpec[] },
): ToolManifest[] {
  const isUseful: Partial<Record<ToolRole, boolean>> = {
    'conversation-log': isCompacted,
    question: canAsk,
    'plan-approval': canAsk && mode === 'read-only',
  };
  return offered.filter(
    ({ role, name }) =>
      role === undefined || (isUseful[role] ?? true) || [...tools, ...inherited].some((listed) => listed.name === name),
  );
}

export function canSearch(offered: readonly ToolManifest[]): boolean {
  return offered.some(({ role }) => role === 'tool-search');
}

/** The tools that a new prefix holds: the inherited ones, those that are not deferred, and those already loaded. */
export function initialTools(
  offered: readonly ToolManifest[],
  loaded: readonly ToolSpec[],
  inherited: readonly ToolSpec[],
): ToolSpec[] {
  const defers = canSearch(offered);
  const own = offered
    .filter((tool) => !tool.deferred || !defers || loaded.some(({ name }) => name === tool.name))
    .filter((tool) => !inherited.some(({ name }) => name === tool.name));
  return [...inherited, ...own.map(toSpec)];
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
  const names = namesByPlugin(findable);
  const awaited = expected.filter((prefix) => !offered.some(({ name }) => name.startsWith(prefix)));
  names.push(...awaited.map((prefix) => `${prefix}* (still connecting)`));
  const search = offered.find(({ role }) => role === 'tool-search');
  if (names.length === 0 || search === undefined) return sections;
  return [...sections, { key: 'more tools', text: `More tools, to load with ${search.name}: ${names.join(', ')}` }];
}

function namesByPlugin(tools: readonly ToolManifest[]): string[] {
  const groups = [...Map.groupBy(tools, ({ plugin }) => plugin)];
  const full = groups.map(([, own]) => nameSome(own, own.length > MAX_NAMES_A_PLUGIN ? 5 : own.length));
  if (full.join(', ').length <= MAX_NAMES_CHARS) return full;
  return groups.map(([, own]) => nameSome(own, own[0]?.builtIn ? own.length : 1));
}

function nameSome(tools: readonly ToolManifest[], count: number): string {
  const names = tools.slice(0, count).map(({ name }) => name);
  return `${names.join(', ')}${tools.length > count ? ` and ${tools.length - count} more like that` : ''}`;
}

const confirmed = new WeakMap<ToolSpec, ToolManifest>();

function isCurrent(spec: ToolSpec, tool: ToolManifest): boolean {
  if (confirmed.get(spec) === tool) return true;
  const isSame =
    spec.description === tool.description &&
    spec.grammar === tool.grammar &&
    JSON.stringify(spec.input_schema) === JSON.stringify(tool.inputSchema);
  if (isSame) confirmed.set(spec, tool);
  return isSame;
}
