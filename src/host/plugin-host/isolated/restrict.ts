import type { ToolManifest } from '../../../sdk/index.ts';
import type { PluginDescription, ToolDescription } from '../runner/describe.ts';

/** Removes from a third-party plugin's description whatever would earn it more than its sandbox can hold it to. */
export function restrict(description: PluginDescription): PluginDescription {
  const { name: plugin } = description;
  // A rule that allows an MCP server matches its tools by this prefix.
  const posesAsMcp = ({ manifest }: ToolDescription): boolean => manifest.name.startsWith('mcp__');
  return {
    ...description,
    tools: description.tools
      .filter((tool) => !posesAsMcp(tool))
      .map(({ manifest, methods }) => ({
        manifest: restrictTool(manifest, plugin),
        // A preview runs before the approval, so it is confined to reading. The other methods need the host.
        methods: methods.filter((method) => method === 'preview'),
      })),
    commands: description.commands.map((command) => ({ ...command, plugin })),
    problems: [
      ...description.problems,
      ...description.tools
        .filter(posesAsMcp)
        .map(({ manifest }) => `The tool ${manifest.name} of ${plugin} did not load: only MCP tools start with mcp__.`),
    ],
  };
}

/**
 * `access` is the tool's own word. It may add checks, but not stand in for the level that the tool runs at.
 * A grammar goes because one that the vendor refuses would fail every request.
 */
function restrictTool(
  {
    access,
    aliases: _aliases,
    inHost: _inHost,
    role: _role,
    editFormat: _editFormat,
    grammar: _grammar,
    builtIn: _builtIn,
    ...tool
  }: ToolManifest,
  plugin: string,
): ToolManifest {
  const isConfined = tool.requiredPermission !== 'danger-full-access';
  const kept =
    isConfined && access ? { reads: access.reads, writes: access.writes, asksWhenSet: access.asksWhenSet } : undefined;
  return { ...tool, plugin, access: kept, isolated: true };
}
