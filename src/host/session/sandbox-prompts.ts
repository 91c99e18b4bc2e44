import { shortPath } from '../../lib/files/paths.ts';
import type { ApprovalRequest, Decision } from '../../sdk/index.ts';
import { FOLDER_RULE } from '../permissions/boundary.ts';
import { SANDBOX_NETWORK } from '../permissions/call.ts';
import { describeRemote, GIT_SSH, gitSshSpecifier } from '../permissions/git-ssh.ts';
import { specifierOf } from '../permissions/path-rules.ts';
import type { SandboxPrompts } from '../sandbox/contract.ts';
import type { Services } from './services.ts';
import type { Turn } from './turn.ts';
import { askedBy } from './user-prompter.ts';

type Question = Pick<ApprovalRequest, 'tool' | 'input' | 'summary' | 'reason'>;

/** Answers the sandbox by the rules, or else asks the person. It gets the services late, since the sandbox is one of them. */
export function sandboxPrompts(
  services: () => Services,
  asker?: { label: string; signal: AbortSignal },
): SandboxPrompts {
  /** An install opens many connections at once, which share one question. */
  const answers = new Map<string, { allowed: Promise<boolean>; turn: Turn | undefined }>();
  const signal = (): AbortSignal => asker?.signal ?? services().turns.current?.signal ?? new AbortController().signal;

  async function isApproved(question: Question, rules: string[], yesLasts: boolean): Promise<boolean> {
    const reason = `${question.reason} A yes lasts until ${yesLasts ? 'claw' : 'this turn'} ends.`;
    const request = askedBy(asker?.label, { ...question, reason, views: [], rules });
    return (await services().prompter.approve(request, signal())).decision !== 'deny';
  }

  /** The person's answer holds for the turn, and with `yesLasts` a yes holds for the session. */
  async function askOnce(decision: Decision, question: Question, yesLasts: boolean): Promise<boolean> {
    if (decision.behavior !== 'ask') return decision.behavior === 'allow';
    const { turns, sandboxGrants } = services();
    if (sandboxGrants.has(question.summary)) return true;
    const turn = turns.current;
    let answer = answers.get(question.summary);
    if (answer === undefined || answer.turn !== turn) {
      answer = { allowed: isApproved(question, decision.rules, yesLasts).catch(() => false), turn };
      answers.set(question.summary, answer);
    }
    if ((await answer.allowed) && yesLasts) sandboxGrants.add(question.summary);
    return answer.allowed;
  }

  return {
    ask: (question) => services().prompter.ask(question, signal()),
    canAsk() {
      const { prompter, config, overrides } = services();
      const { dontAsk, permissionMode } = config.get();
      return prompter.isPresent && !(dontAsk && overrides.mode === permissionMode);
    },
    async allowDomain(domain) {
      const { permissions, overrides } = services();
      const reason = `A command in the sandbox wants to reach ${domain}.`;
      const question = { tool: SANDBOX_NETWORK.name, input: { host: domain }, summary: domain, reason };
      return askOnce(await permissions.decideDomain(domain, overrides.mode), question, true);
    },
    async allowGitSsh(remote) {
      const { permissions, overrides } = services();
      const summary = gitSshSpecifier(remote);
      const reason = `A command in the sandbox wants to ${describeRemote(remote)} with your SSH keys.`;
      const question = { tool: GIT_SSH, input: { remote: summary }, summary, reason };
      return askOnce(await permissions.decideGitSsh(remote, overrides.mode), question, remote.action === 'fetch');
    },
    async allowFolder(folder) {
      const { workspace, watchedFiles } = services();
      const summary = shortPath(folder, workspace);
      const reason = `A command failed because the sandbox cannot write in ${summary}.`;
      const rule = `${FOLDER_RULE}(${specifierOf(folder, workspace)})`;
      const isAllowed = await isApproved({ tool: FOLDER_RULE, input: { path: folder }, summary, reason }, [rule], true);
      if (isAllowed) await watchedFiles.addFolder(folder);
      return isAllowed;
    },
  };
}
