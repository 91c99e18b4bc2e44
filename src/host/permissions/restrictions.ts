import path from 'node:path';
import { plainSpelling } from '../../lib/files/lookalikes.ts';
import { shortPath } from '../../lib/files/paths.ts';
import { nearest } from '../../lib/text/nearest.ts';
import type { ToolManifest } from '../../sdk/index.ts';
import { namesTool, type JudgedCall, type TouchedPath } from './call.ts';
import { addressOf, domainIn, matchesDomain } from './domains.ts';
import { GIT_SSH } from './git-ssh.ts';
import { specifierOf } from './path-rules.ts';
import type { Policy, PolicyRule } from './policy.ts';
import { isProcessEnvironment } from './sensitive-paths.ts';
import { matchesWildcard } from './wildcard.ts';

/** A deny or ask rule that covers a call. One that is not `certain` may cover what a command turns out to run. */
export interface Hit {
  rule: PolicyRule;
  certain: boolean;
}

/** Whether a rule with no specifier covers every call of a tool. */
export function coversTool(rule: PolicyRule, tool: ToolManifest): boolean {
  if (rule.specifier !== undefined) return false;
  const { reads = [], writes = [], command, sandboxed } = tool.access ?? {};
  if (rule.family !== undefined && (rule.family === 'read' ? reads : writes).length > 0) return true;
  // An interpreter can do all that bash can.
  return namesTool(rule.tool, tool) || (rule.kind === 'command' && (command !== undefined || sandboxed === true));
}

/** Finds the deny or ask rule that covers any part of a call. `denies` also keeps unreadable paths from being written. */
export async function findRestriction(
  rules: PolicyRule[],
  call: JudgedCall,
  policy: Policy,
  denies: boolean,
): Promise<Hit | undefined> {
  const { tool, input } = call;
  const coversPaths = (rule: PolicyRule, paths: TouchedPath[], byName: boolean): boolean =>
    paths.some(({ named, real, writes }) => {
      const applies = byName || rule.family === (writes ? 'write' : 'read') || (denies && rule.family === 'read');
      return applies && (rule.coversPath(real) || rule.coversPath(named));
    });

  const direct = rules.find((rule) => {
    if (rule.specifier === undefined) return coversTool(rule, tool);
    const byName = namesTool(rule.tool, tool);
    const domain = domainIn(rule.specifier);
    if (domain !== undefined) return (byName || rule.kind === 'domain') && reaches(call, domain);
    return coversPaths(rule, call.paths, byName) || (byName && coversOtherInput(rule.specifier, call));
  });
  if (direct !== undefined) return { rule: direct, certain: true };
  // PowerShell's plain commands read as bash's do. The rest of its syntax does not, so only a certain hit counts.
  const otherShell = tool.access?.sandboxed && typeof input.command === 'string' ? input.command : undefined;
  const command = call.command ?? otherShell;
  if (command === undefined) return undefined;

  const specific = rules.filter(({ specifier }) => specifier !== undefined && domainIn(specifier) === undefined);
  const pathRules = specific.filter(({ family }) => family !== undefined);
  const commandRules = specific.filter((rule) => rule.kind === 'command' || namesTool(rule.tool, tool));
  if (pathRules.length + commandRules.length === 0) return undefined;
  const { analyzeShell, expansionsOf, pathsIn, couldRun } = await import('./shell/index.ts');
  const typed = analyzeShell(command);
  const definitions = call.command === undefined ? undefined : await call.shellDefinitions?.();
  const readings = [{ line: typed, isPartial: false }, ...(definitions ? expansionsOf(typed, definitions) : [])];
  const hits = readings.flatMap(({ line, isPartial }) => {
    const paths = pathRules.length > 0 ? pathsIn(line, call.shellCwd, policy.workspace.home) : [];
    return [
      ...pathRules.filter((rule) => coversPaths(rule, paths, false)).map((rule) => ({ rule, certain: true })),
      ...commandRules.flatMap((rule) => {
        const verdict = couldRun(line, rule.specifier ?? '');
        return verdict === 'no' || (verdict === 'maybe' && isPartial) ? [] : [{ rule, certain: verdict === 'yes' }];
      }),
    ];
  });
  return hits.find(({ certain }) => certain) ?? (call.command === undefined ? undefined : hits[0]);
}

function reaches({ address, tool }: JudgedCall, domain: string): boolean {
  const declared = (tool.domains ?? []).map((name) => addressOf(`https://${name}/`));
  return [address, ...declared].some((target) => target !== undefined && matchesDomain(domain, target));
}

/** For a tool that names no path, command or URL, as in `Agent(explore)`, a specifier matches any text in the input. */
export function coversOtherInput(specifier: string, { paths, command, url, input }: JudgedCall): boolean {
  if (paths.length > 0 || command !== undefined || url !== undefined) return false;
  const pattern = plainSpelling(specifier)
    .toLowerCase()
    .replace(/[: ]\*$/, '*');
  return Object.values(input).some(
    (value) => typeof value === 'string' && matchesWildcard(pattern, plainSpelling(value).toLowerCase()),
  );
}

/** Why a call may not touch the credential store that it names, if it names one. */
export async function credentialRefusal(call: JudgedCall, policy: Policy): Promise<string | undefined> {
  const { command, shellCwd } = call;
  const { workspace } = policy;
  // Most commands name no store, and for those the parser need not load.
  const mentionsStore = (text: string): boolean =>
    policy.stores().closed.some((store) => text.includes(path.basename(store)));
  let { paths } = call;
  if (command !== undefined && mentionsStore(command)) {
    const { analyzeShell, pathsIn } = await import('./shell/index.ts');
    paths = [...paths, ...pathsIn(analyzeShell(command), shellCwd, workspace.home)];
  }
  const file = paths.flatMap(({ real, named }) => [real, named]).find(policy.isSecret);
  if (file === undefined) return undefined;
  if (isProcessEnvironment(file)) return `${file} is denied, since a process's environment may hold credentials.`;
  const opening = `Read(${specifierOf(file, workspace)})`;
  return `${shortPath(file, workspace)} is denied by default, as a place that holds credentials or claw's own state. The user can open it with the allow rule ${opening}.`;
}

/** MCP tools arrive later, and people deny whole tools that only Claude Code has. Neither is worth a warning. */
export function deadRuleWarning(rule: PolicyRule, tools: ToolManifest[]): string | undefined {
  const needsNoTool = rule.family !== undefined || rule.tool.startsWith('mcp__') || rule.tool === GIT_SSH.toLowerCase();
  if (needsNoTool || tools.some((tool) => namesTool(rule.tool, tool))) return undefined;
  const names = tools.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
  const meant = nearest(rule.text.slice(0, rule.tool.length), names);
  if (meant === undefined && rule.specifier === undefined) return undefined;
  return `The rule ${rule.text} names no tool, so it has no effect.${meant === undefined ? '' : ` Did you mean ${meant}?`}`;
}
