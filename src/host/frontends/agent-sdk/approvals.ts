import * as z from 'zod';
import { messageOf } from '../../../lib/errors.ts';
import { randomUuid } from '../../../lib/random-id.ts';
import { commonFields } from '../../../plugins/project-files/hooks/script-event.ts';
import type { Approval, ApprovalRequest, JsonObject, Question, ToolCall } from '../../../sdk/index.ts';
import type { PermissionPrompter } from '../../session/contract.ts';
import { jsonObject, parsed } from './channel.ts';
import { applyUpdate, permissionUpdate, suggestionsFor } from './permission-updates.ts';
import type { Program } from './program.ts';
import { isOnlyAskedByMode } from './sandbox.ts';
import { callOf, partsOf, revisedInput, shownCall, type Call } from './tool-calls.ts';

const verdict = z.discriminatedUnion('behavior', [
  z.object({
    behavior: z.literal('allow'),
    updatedInput: jsonObject.nullish(),
    updatedPermissions: z.array(permissionUpdate).nullish(),
  }),
  z.object({ behavior: z.literal('deny'), message: z.string().nullish(), interrupt: z.boolean().nullish() }),
]);
const hookAnswer = z.object({ hookSpecificOutput: z.object({ decision: verdict.nullish() }).nullish() });

const questionsInput = z.object({ questions: z.array(z.object({ question: z.string() })) });
const answersInput = z.object({ answers: z.record(z.string(), z.union([z.string(), z.array(z.string())])) });

type Details = Pick<ApprovalRequest, 'callId'> &
  Partial<Pick<ApprovalRequest, 'summary' | 'reason' | 'rules' | 'subagent'>>;

/** Puts claw's questions to the program's `PermissionRequest` hooks, and then to its `canUseTool`. */
export class Approvals implements PermissionPrompter {
  readonly #program: Program;
  /** The program answers all of a call's questions at once, and the tool asks them one by one. */
  readonly #answers = new WeakMap<ToolCall, (string[] | undefined)[]>();

  constructor(program: Program) {
    this.#program = program;
  }

  async approve(request: ApprovalRequest, signal: AbortSignal): Promise<Approval> {
    const { host, settings } = this.#program;
    const call = callOf(host, { name: request.tool, input: request.input });
    const { escape } = call.access;
    if (escape !== undefined && call.input[escape] === true && settings.sandbox?.allowUnsandboxedCommands === false)
      return { decision: 'deny', reason: 'No command may leave the sandbox.' };
    const isCommand = call.access.sandboxed === true && request.callId !== undefined;
    if (isCommand && settings.sandbox?.autoAllowBashIfSandboxed && (await isOnlyAskedByMode(host, request)))
      return { decision: 'once' };
    const { list, parts } = partsOf(call);
    const revised: (JsonObject | undefined)[] = [];
    try {
      for (const part of parts) revised.push(revisedInput(await this.#decide(part, request, signal), part, host));
    } catch (error) {
      return { decision: 'deny', reason: messageOf(error) };
    }
    if (revised.every((input) => input === undefined)) return { decision: 'once' };
    // The sandbox asks about what a command is already doing.
    if (request.callId === undefined) return { decision: 'deny' };
    const inputs = parts.map(({ input }, index) => revised[index] ?? input);
    return { decision: 'once', input: list === undefined ? inputs[0] : { [list]: inputs } };
  }

  /** A program can answer the tools that ask the user. Any other question, such as one about trust, needs a person. */
  async ask({ choices }: Question, signal: AbortSignal, call?: ToolCall): Promise<string[] | undefined> {
    const { host, modes } = this.#program;
    const role = host.tools.list().find(({ name }) => name === call?.name)?.role;
    if (call === undefined) return undefined;
    if (role === 'question') return (await this.#answersTo(call, signal)).shift();
    if (role !== 'plan-approval' || !modes.isPlanning) return undefined;
    await this.#decide(callOf(host, call), { callId: call.id }, signal);
    modes.leavePlan();
    return choices?.slice(0, 1).map(({ value }) => value);
  }

  async #answersTo(call: ToolCall, signal: AbortSignal): Promise<(string[] | undefined)[]> {
    const known = this.#answers.get(call);
    if (known !== undefined) return known;
    const { questions } = questionsInput.parse(call.input);
    const updated = await this.#decide(callOf(this.#program.host, call), { callId: call.id }, signal);
    const given = new Map(Object.entries(answersInput.safeParse(updated).data?.answers ?? {}));
    const answers = questions.map(({ question }) =>
      given.size === 0 ? undefined : [given.get(question) ?? []].flat(),
    );
    this.#answers.set(call, answers);
    return answers;
  }

  /** Resolves to the `updatedInput` of a yes, and rejects with the reason for a no. */
  async #decide(call: Call, details: Details, signal: AbortSignal): Promise<JsonObject | null | undefined> {
    const answer = await this.#verdict(call, details, signal);
    if (answer.behavior === 'deny') {
      if (answer.interrupt) this.#program.turns.interrupt();
      throw new Error(answer.message || 'No.');
    }
    for (const update of answer.updatedPermissions ?? []) await applyUpdate(update, this.#program);
    return answer.updatedInput;
  }

  async #verdict(call: Call, details: Details, signal: AbortSignal): Promise<z.output<typeof verdict>> {
    const { host, channel, hooks, modes, flags, servers } = this.#program;
    const { callId = randomUuid(), summary, reason, rules = [], subagent } = details;
    const unasked = { behavior: 'deny', message: `${reason ?? ''} Nobody may be asked to approve it.`.trim() } as const;
    if (modes.name === 'dontAsk') return unasked;
    const { name, input } = shownCall(call, host);
    const common = {
      tool_name: name,
      tool_use_id: callId,
      mcp_server: servers.originOf(call.tool),
      permission_suggestions: suggestionsFor(rules),
    };

    const payload = { ...commonFields('PermissionRequest', host, subagent), ...common, tool_input: input };
    const answers = await hooks.answers('PermissionRequest', [call.tool, ...call.aliases], payload, signal);
    const verdicts = answers.flatMap(
      (one) => parsed(hookAnswer, one, "The hook's answer").hookSpecificOutput?.decision ?? [],
    );
    const ofHooks = verdicts.find(({ behavior }) => behavior === 'deny') ?? verdicts[0];
    if (ofHooks !== undefined || !flags.asksProgram) return ofHooks ?? unasked;

    const request = {
      subtype: 'can_use_tool',
      ...common,
      input,
      agent_id: subagent?.callId,
      display_name: name,
      description: summary,
      decision_reason: reason,
    };
    return parsed(verdict, await channel.request(request, signal), 'The answer of canUseTool');
  }
}
