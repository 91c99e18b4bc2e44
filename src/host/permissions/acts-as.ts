// A tool can do the work of others, and then goes by their names in rules, flags and hooks.
import { itemInputs, pathFields } from '../../lib/schema/field-paths.ts';
import type { ActsAs, JsonObject, ToolAccess, ToolManifest } from '../../sdk/index.ts';

/** The tools that one item of a call counts as. With no item, those that every call counts as. */
export function toolsActedAs(access: ToolAccess | undefined, item: JsonObject = {}): ActsAs[] {
  return access?.actsAs?.filter(({ whenSet }) => whenSet === undefined || item[whenSet] !== undefined) ?? [];
}

/** Each name by which a rule or a flag can mean this tool. */
export function namesOf({ name, aliases = [], access }: ToolManifest, item?: JsonObject): string[] {
  return [name, ...aliases, ...toolsActedAs(access, item).flatMap((other) => [other.name, ...other.aliases])];
}

/** A call as one call for each set of names that its items go by, so that a rule for some does not judge the others. */
export function splitByNames(tool: ToolManifest, input: JsonObject): { tool: ToolManifest; input: JsonObject }[] {
  if (tool.access?.actsAs === undefined) return [{ tool, input }];
  const namedFor = (item: JsonObject | undefined): ToolManifest => ({ ...tool, aliases: namesOf(tool, item).slice(1) });
  const items = itemInputs(input, pathFields(tool.access));
  if (items === undefined) return [{ tool: namedFor(input), input }];
  const groups = Map.groupBy(items.inputs, (item) => namesOf(tool, item).join());
  return Array.from(groups.values(), (group) => ({
    tool: namedFor(group[0]),
    input: { ...input, [items.list]: group },
  }));
}
