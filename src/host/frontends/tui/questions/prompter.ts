import type { Approval, ApprovalRequest, Choice, Question, View } from '../../../../sdk/index.ts';
import type { PermissionPrompter } from '../../../session/contract.ts';

/** Shows one question. It resolves to undefined if the question is dismissed or the signal withdraws it. */
export type Present = (question: Question, signal: AbortSignal) => Promise<string[] | undefined>;

const DENY_WITH_REASON = 'explain';

/** Asks one thing at a time, however many subagents want an answer. To dismiss an approval is to interrupt. */
export function createPrompter(
  present: Present,
  interrupt: (callId: string | undefined) => void,
): Required<PermissionPrompter> {
  let last: Promise<unknown> = Promise.resolve();

  function inTurn<T>(signal: AbortSignal, withdrawn: T, ask: () => Promise<T>): Promise<T> {
    const answer = last.then(() => (signal.aborted ? withdrawn : ask()));
    last = answer.catch(() => undefined);
    return new Promise((resolve, reject) => {
      const withdraw = (): void => resolve(withdrawn);
      signal.addEventListener('abort', withdraw);
      void answer.then(resolve, reject).finally(() => signal.removeEventListener('abort', withdraw));
    });
  }

  async function approve(request: ApprovalRequest, signal: AbortSignal): Promise<Approval> {
    async function answerTo(question: Question): Promise<string | undefined> {
      const [answer] = (await present(question, signal)) ?? [];
      if (answer === undefined && !signal.aborted) interrupt(request.callId);
      return answer;
    }

    const decision = await answerTo(approvalQuestion(request));
    if (decision === 'once' || decision === 'always') return { decision };
    if (decision !== DENY_WITH_REASON) return { decision: 'deny' };
    const reason = await answerTo({ text: 'What should claw do instead?' });
    return { decision: 'deny', reason: reason || undefined };
  }

  return {
    approve: (request, signal) => inTurn<Approval>(signal, { decision: 'deny' }, () => approve(request, signal)),
    ask: (question, signal) => inTurn(signal, undefined, () => present(question, signal)),
  };
}

function approvalQuestion({ callId, tool, input, summary, reason, views, rules }: ApprovalRequest): Question {
  const always = { value: 'always', label: 'Yes, always in this project', description: rules.join(', ') };
  const choices: Choice[] = [
    // A yes to the sandbox covers more than one call, and its reason says for how long.
    { value: 'once', label: callId === undefined ? 'Yes' : 'Yes, once' },
    ...(rules.length > 0 ? [always] : []),
    { value: 'deny', label: 'No' },
    { value: DENY_WITH_REASON, label: 'No, and say why' },
  ];
  const isSubjectShown = summary === '' || views.some((view) => view.type === 'diff');
  const subject: View[] = isSubjectShown ? [] : [{ type: 'text', text: summary }];
  // With no preview, the input is all there is to judge by.
  const rest = Object.entries(views.length > 0 ? {} : input)
    .filter(([, value]) => value !== summary)
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  const fields: View[] = rest.length > 0 ? [{ type: 'list', items: rest }] : [];
  return { text: `Allow ${tool}?\n${reason}`, views: [...subject, ...fields, ...views], choices };
}
