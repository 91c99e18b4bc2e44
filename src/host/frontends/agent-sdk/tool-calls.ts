// Tool calls under Claude Code's names and input fields, which are what programs compare.
import { isDeepStrictEqual } from 'node:util';
import { itemInputs, pathFields } from '../../../lib/schema/field-paths.ts';
import { filePathOf, toToolInput } from '../../../plugins/project-files/hooks/claude-call.ts';
import type { HookedCall, Host, JsonObject, ToolCall } from '../../../sdk/index.ts';

export type Call = Omit<HookedCall, 'callId'>;
type ShownCall = Omit<ToolCall, 'id'>;

/** These take `file_path` where claw's take `path`. */
const FILE_TOOLS = ['Read', 'Write', 'Edit'];

export function callOf(host: Host, { name, input }: ShownCall): Call {
  const { aliases = [], access = {} } = host.tools.list().find((tool) => tool.name === name) ?? {};
  return { tool: name, aliases, access, input };
}

/** A name in capitals is already Claude Code's, and its alias an older one. */
export function shownName(name: string, aliases: string[] = []): string {
  return /^[A-Z]/.test(name) ? name : (aliases[0] ?? name);
}

export function takesFilePath({ tool, aliases }: Call): boolean {
  return FILE_TOOLS.includes(shownName(tool, aliases));
}

/** Programs read these tools' results as lists of blocks, and the others' as strings. */
export function answersInBlocks({ name }: Pick<ToolCall, 'name'>): boolean {
  return name === 'Agent' || name.startsWith('mcp__');
}

export function shownCall(call: Call, host: Host): ShownCall {
  const name = shownName(call.tool, call.aliases);
  const filePath = takesFilePath(call) ? filePathOf(call, host) : undefined;
  if (filePath === undefined) return { name, input: call.input };
  const { path: _path, ...rest } = call.input;
  return { name, input: { file_path: filePath, ...rest } };
}

/** A call in a message, which has one id. With several edits, it has the first one's fields beside the list of them all. */
export function shownWhole<T extends ShownCall>(given: T, host: Host): T {
  const call = callOf(host, given);
  const { list, parts } = partsOf(call);
  const shown = parts.map((part) => shownCall(part, host));
  const all = list !== undefined && shown.length > 1 ? { [list]: shown.map(({ input }) => input) } : {};
  return { ...given, name: shownName(call.tool, call.aliases), input: { ...shown[0]?.input, ...all } };
}

/** Programs expect one file a call. So each item of a list, such as one of several edits, is a call to them, as it is to hooks. */
export function partsOf(call: Call): { list?: string; parts: Call[] } {
  const { actsAs = [] } = call.access;
  const items = itemInputs(call.input, pathFields(call.access));
  if (items === undefined) return { parts: [call] };
  const parts = items.inputs.map((input) => {
    const other = actsAs.find(({ whenSet }) => whenSet === undefined || input[whenSet] !== undefined);
    return { ...call, ...(other && { tool: other.name, aliases: other.aliases }), input };
  });
  return { list: items.list, parts };
}

/** The tool's own input for an `updatedInput`, unless that changes nothing. */
export function revisedInput(updated: JsonObject | null | undefined, call: Call, host: Host): JsonObject | undefined {
  if (!updated || Object.keys(updated).length === 0) return undefined;
  // The program had it as JSON, which has no undefined fields.
  if (isDeepStrictEqual(updated, JSON.parse(JSON.stringify(shownCall(call, host).input)))) return undefined;
  return takesFilePath(call) ? toToolInput(updated, call, host) : updated;
}
