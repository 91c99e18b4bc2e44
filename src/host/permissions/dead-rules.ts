import { nearest } from '../../lib/text/nearest.ts';
import type { ToolManifest } from '../../sdk/index.ts';
import { namesTool } from './call.ts';
import { GIT_SSH } from './git-ssh.ts';
import type { PolicyRule } from './policy.ts';

/** MCP tools arrive later, and people deny whole tools that only Claude Code has. Neither is worth a warning. */
export function deadRuleWarning(rule: PolicyRule, tools: ToolManifest[]): string | undefined {
  const needsNoTool = rule.family !== undefined || rule.tool.startsWith('mcp__') || rule.tool === GIT_SSH.toLowerCase();
  if (needsNoTool || tools.some((tool) => namesTool(rule.tool, tool))) return undefined;
  const names = tools.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  const meant = nearest(rule.text.slice(0, rule.tool.length), names);
  if (meant === undefined && rule.specifier === undefined) return undefined;
  return `The rule ${rule.text} names no tool, so it has no effect.${meant === undefined ? '' : ` Did you mean ${meant}?`}`;
}
