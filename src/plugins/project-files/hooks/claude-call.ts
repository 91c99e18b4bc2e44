// A tool call as hooks that were written for Claude Code expect it.
import { resolvePath } from '../../../lib/files/paths.ts';
import { pathFields } from '../../../lib/schema/field-paths.ts';
import type { HookedCall, Host, JsonObject } from '../../../sdk/index.ts';

type Call = Omit<HookedCall, 'callId'>;

export function toClaudeCall(call: Call, host: Host): { name: string; input: JsonObject } {
  const { tool, aliases, input } = call;
  return { name: aliases[0] ?? tool, input: { ...input, file_path: filePathOf(call, host) ?? input.file_path } };
}

/** Scripts expect an absolute `file_path` where claw's file tools take `path`. */
export function filePathOf({ access, input }: Call, { workspace }: Host): string | undefined {
  const isPath = pathFields(access).includes('path') && typeof input.path === 'string';
  return isPath ? resolvePath(input.path as string, workspace) : undefined;
}

/** Turns a script's `updatedInput` back into the tool's own input. */
export function toToolInput(updated: JsonObject, call: Call, host: Host): JsonObject {
  const shown = filePathOf(call, host);
  if (shown === undefined) return updated;
  const { file_path: filePath = shown, ...input } = updated;
  return { ...input, path: filePath === shown ? (input.path ?? shown) : filePath };
}
