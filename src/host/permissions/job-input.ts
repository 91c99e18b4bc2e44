import type { JsonObject, ToolManifest } from '../../sdk/index.ts';

/** What a call types into a running job, if it names one. Nothing typed means that the call changes no file. */
export function typedIntoJob({ access = {} }: ToolManifest, input: JsonObject): string | undefined {
  if (access.job === undefined || access.command === undefined || input[access.job] == null) return undefined;
  const typed = input[access.command];
  return typeof typed === 'string' ? typed : undefined;
}
