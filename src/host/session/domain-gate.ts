import type { ApprovalRequest, Decision } from '../../sdk/index.ts';
import { describeRemote, GIT_SSH, gitSshSpecifier, type GitRemote } from '../permissions/git-ssh.ts';
import type { ProcessesOptions } from '../sandbox/options.ts';
import type { Services } from './services.ts';

type Question = Pick<ApprovalRequest, 'tool' | 'input' | 'summary' | 'reason'>;

/** Answers the sandbox when a command wants a new domain, or a repository over SSH. */
export function createDomainGate(services: () => Services): Pick<ProcessesOptions, 'allowDomain' | 'allowGitSsh'> {
  /** An install opens many connections at once, which share one question. */
  const answers = new Map<string, { allowed: Promise<boolean>; isLasting?: boolean; turn: unknown }>();

  /** The person's answer holds for the turn, and with `yesLasts` a yes holds for the session. */
  async function settle(decision: Decision, question: Question, yesLasts: boolean): Promise<boolean> {
    if (decision.behavior !== 'ask') return decision.behavior === 'allow';
    const { person, state } = services();
    const { turn } = state;
    let answer = answers.get(question.summary);
    if (answer === undefined || (!answer.isLasting && answer.turn !== turn)) {
      const request = { ...question, views: [], rules: decision.rules };
      const allowed = person.approve(request, turn?.signal ?? new AbortController().signal).then(
        (approval) => approval.decision !== 'deny',
        () => false,
      );
      answers.set(question.summary, (answer = { allowed, turn }));
    }
    answer.isLasting = (await answer.allowed) && yesLasts;
    return answer.allowed;
  }

  async function allowDomain(domain: string): Promise<boolean> {
    const { registry, permissions, choices } = services();
    const tool = registry.findTool('WebFetch')?.manifest;
    if (tool === undefined) return false;
    const input = { url: `https://${domain}/` };
    // Under another name, since a rule for all of WebFetch was not written with commands in mind.
    const decision = await permissions.decide({ ...tool, name: 'network' }, input, choices.mode);
    const reason = `A command in the sandbox wants to reach ${domain}.`;
    return settle(decision, { tool: 'network', input, summary: domain, reason }, true);
  }

  async function allowGitSsh(remote: GitRemote): Promise<boolean> {
    const { permissions, choices } = services();
    const summary = gitSshSpecifier(remote);
    const reason = `A command in the sandbox wants to ${describeRemote(remote)} with your SSH keys.`;
    const question = { tool: GIT_SSH, input: { remote: summary }, summary, reason };
    return settle(await permissions.decideGitSsh(remote, choices.mode), question, remote.action === 'fetch');
  }

  return { allowDomain, allowGitSsh };
}
