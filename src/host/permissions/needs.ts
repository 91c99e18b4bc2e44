import { splitGlob } from '../../lib/files/path-globs.ts';
import { isInside, shortPath } from '../../lib/files/paths.ts';
import { namesTool, touch, type JudgedCall } from './call.ts';
import { consentDomain, domainIn, isLiteral, matchesDomain } from './domains.ts';
import { describeRemote, gitSshRule, gitSshSpecifier, type GitRemote } from './git-ssh.ts';
import { specifierOf } from './path-rules.ts';
import type { Policy, PolicyRule } from './policy.ts';
import { coversOtherInput } from './restrictions.ts';
import { isTemporary } from './temp-folders.ts';
import { matchesWildcard } from './wildcard.ts';

/** Something that a call needs beyond reading. The mode grants it, an allow rule covers it, or claw asks. */
export interface Need {
  /** `consent` is for what changes nothing but is asked about all the same, as a new domain is. */
  level: 'consent' | 'workspace-write' | 'danger-full-access';
  /** Completes a sentence that starts with the tool's name. */
  reason: string;
  /** The allow rules that cover it, or else the narrowest that would. */
  cover(): Cover | Promise<Cover>;
}

export interface Cover {
  covered: boolean;
  rules: string[];
}

/** `confined` says whether the sandbox holds the tool's processes, for a tool that relies on it. */
export function needsOf(call: JudgedCall, policy: Policy, confined: boolean, isExcluded: boolean): Need[] {
  const { tool, paths, url, mustAsk, gitRemote } = call;
  if (gitRemote) return [gitSshNeed(gitRemote, call, policy)];
  const writes = paths.filter((touched) => touched.writes).map(({ real }) => writeNeed(real, call, policy));
  const needs = [...writes, ...((url ?? mustAsk) === undefined ? [] : [domainNeed(call, policy)])];
  const cover = (): Promise<Cover> => toolCover(call, policy, confined);

  if (tool.isolated && !confined) {
    const reason = 'is a plugin tool, and with no sandbox on this machine it has full access';
    return [{ level: 'danger-full-access', reason, cover }, ...needs];
  }
  if (runsCommands(call)) {
    const cause = isExcluded ? 'sandbox.excludedCommands names it' : 'none is available here';
    const reason = confined ? 'runs a command' : `would run without a sandbox, since ${cause}`;
    return [{ level: confined ? 'workspace-write' : 'danger-full-access', reason, cover }, ...needs];
  }
  if (tool.requiredPermission === 'danger-full-access') {
    return [{ level: 'danger-full-access', reason: 'needs full access', cover }, ...needs];
  }
  // A built-in tool writes only the paths that it names. A plugin's may write anywhere in the workspace.
  if (tool.requiredPermission === 'workspace-write' && (writes.length === 0 || tool.isolated)) {
    return [{ level: 'workspace-write', reason: 'may change files in the workspace', cover }, ...needs];
  }
  return needs;
}

/** A plugin's process is confined at the level that it declared, so it cannot also claim the shell's sandbox. */
export function runsCommands({ tool }: JudgedCall): boolean {
  return tool.access?.sandboxed === true && !tool.isolated;
}

/** Whether these allow rules alone cover a call, whatever the mode would grant. */
export async function isCoveredBy(allow: PolicyRule[], call: JudgedCall, policy: Policy): Promise<boolean> {
  const narrowed = { ...policy, rules: { ...policy.rules, allow } };
  if (call.url !== undefined) return (await domainNeed(call, narrowed).cover()).covered;
  const namesInput = ({ tool, specifier }: PolicyRule): boolean =>
    specifier !== undefined && namesTool(tool, call.tool) && coversOtherInput(specifier, call);
  return (!runsCommands(call) && allow.some(namesInput)) || (await toolCover(call, narrowed, true)).covered;
}

function coverBy(rule: PolicyRule | undefined, proposal: string[]): Cover {
  return rule === undefined ? { covered: false, rules: proposal } : { covered: true, rules: [rule.text] };
}

function ruleName({ tool }: JudgedCall): string {
  return tool.aliases?.[0] ?? tool.name;
}

function writeNeed(file: string, call: JudgedCall, policy: Policy): Need {
  const name = shortPath(file, policy.workspace);
  const cover = (): Cover => writeCover(file, call, policy);
  if (policy.isProtected(file)) {
    const reason = `would write ${name}, a protected file that can run code or widen permissions later`;
    return { level: 'danger-full-access', reason, cover };
  }
  return policy.writable.some((folder) => isInside(file, folder)) || isTemporary(file, policy.temp())
    ? { level: 'workspace-write', reason: `would write ${name}`, cover }
    : { level: 'danger-full-access', reason: `would write ${name}, which is outside the workspace`, cover };
}

function writeCover(file: string, { tool, command }: JudgedCall, policy: Policy): Cover {
  const rules = policy.rules.allow.filter(
    (rule) => rule.family === 'write' || (command === undefined && namesTool(rule.tool, tool)),
  );
  if (policy.isProtected(file)) {
    // A broad rule such as Edit(/**) was not written with these files in mind.
    const namesIt = (rule: PolicyRule): boolean =>
      rule.coversPath(file) && rule.globs().some((glob) => policy.isProtected(splitGlob(glob).base));
    return coverBy(rules.find(namesIt), []);
  }
  const covers = (rule: PolicyRule): boolean => rule.specifier === undefined || rule.coversPath(file);
  return coverBy(rules.find(covers), [`Edit(${specifierOf(file, policy.workspace)})`]);
}

function domainNeed({ address, tool, url, mustAsk }: JudgedCall, { rules }: Policy): Need {
  // A name may come to lead to a private address after it was allowed. An address cannot.
  const canCover = mustAsk === undefined || (address !== undefined && isLiteral(address));
  const covers = (rule: PolicyRule): boolean => {
    const domain = domainIn(rule.specifier);
    if (domain === undefined)
      return mustAsk === undefined && rule.specifier === undefined && namesTool(rule.tool, tool);
    if (address === undefined || !canCover || (mustAsk !== undefined && domain.includes('*'))) return false;
    return (rule.kind === 'domain' || namesTool(rule.tool, tool)) && matchesDomain(domain, address);
  };
  const domain = address && consentDomain(address);
  return {
    level: 'consent',
    reason: `would reach ${domain ?? url}, which has not been allowed yet`,
    cover: () => coverBy(rules.allow.find(covers), domain && canCover ? [`WebFetch(domain:${domain})`] : []),
  };
}

function gitSshNeed(remote: GitRemote, { tool }: JudgedCall, { rules }: Policy): Need {
  const covers = (rule: PolicyRule): boolean =>
    namesTool(rule.tool, tool) && matchesWildcard(rule.specifier ?? '*', gitSshSpecifier(remote));
  return {
    level: remote.action === 'push' ? 'danger-full-access' : 'consent',
    reason: `would ${describeRemote(remote)}`,
    cover: () => coverBy(rules.allow.find(covers), [gitSshRule(remote)]),
  };
}

/** Only a rule that names the tool covers what the tool itself needs. */
async function toolCover(call: JudgedCall, policy: Policy, confined: boolean): Promise<Cover> {
  const { tool, command, paths } = call;
  const rules = policy.rules.allow.filter((rule) => namesTool(rule.tool, tool));
  const whole = rules.find(
    (rule) => rule.specifier === undefined || (paths.length > 0 && paths.every(({ real }) => rule.coversPath(real))),
  );
  if (whole !== undefined || command === undefined) {
    // One yes to a snippet of code must not become a standing yes to all unconfined code.
    return coverBy(whole, runsCommands(call) && !confined ? [] : [ruleName(call)]);
  }

  const { analyzeShell, coverLine } = await import('./shell/index.ts');
  const from = { cwd: call.shellCwd, home: policy.workspace.home };
  const mayWrite = (target: string): boolean => writeCover(touch(target, true, from).real, call, policy).covered;
  const { covered, specifiers } = coverLine(
    analyzeShell(command),
    rules.map(({ specifier = '' }) => specifier),
    mayWrite,
  );
  return { covered, rules: specifiers.map((specifier) => `${ruleName(call)}(${specifier})`) };
}
