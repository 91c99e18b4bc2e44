import type { Services } from './services.ts';

/** Answers the sandbox when a command wants a new domain, as a fetch from that domain would be answered. */
export function createDomainGate(services: () => Services): (domain: string) => Promise<boolean> {
  /** A yes holds for the session, and a no for the turn. */
  const answers = new Map<string, { allowed: Promise<boolean>; isRefused?: boolean; turn: unknown }>();

  async function decide(domain: string): Promise<boolean> {
    const { registry, permissions, choices, person, state } = services();
    const tool = registry.findTool('WebFetch')?.manifest;
    if (tool === undefined) return false;
    const input = { url: `https://${domain}/` };
    // Under another name, since a rule for all of WebFetch was not written with commands in mind.
    const decision = await permissions.decide({ ...tool, name: 'network' }, input, choices.mode);
    if (decision.behavior !== 'ask') return decision.behavior === 'allow';
    const reason = `A command in the sandbox wants to reach ${domain}.`;
    const request = { tool: 'network', input, summary: domain, reason, views: [], rules: decision.rules };
    return (await person.approve(request, state.turn?.signal ?? new AbortController().signal)).decision !== 'deny';
  }

  return async (domain) => {
    const { turn } = services().state;
    let answer = answers.get(domain);
    if (answer === undefined || (answer.isRefused && answer.turn !== turn)) {
      answers.set(domain, (answer = { allowed: decide(domain).catch(() => false), turn }));
    }
    answer.isRefused = !(await answer.allowed);
    return !answer.isRefused;
  };
}
