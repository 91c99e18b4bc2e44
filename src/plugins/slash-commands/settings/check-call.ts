import { parseObject, type JsonObject } from '../../../lib/json.ts';
import { nearest } from '../../../lib/text/nearest.ts';
import type { Decision, Host, ToolManifest, View } from '../../../sdk/index.ts';

const VERDICTS = { allow: 'allow: it runs', ask: 'ask: it needs approval', deny: 'deny: it is refused' };

/** Decides a call that a person typed. `typed` is the input as JSON, or just the command, path or URL. */
export async function checkCall({ tools, permissions }: Host, name: string, typed: string): Promise<Decision> {
  if (name.startsWith('mcp__')) await tools.awaitExpected(AbortSignal.timeout(10_000));
  const namesOf = (tool: ToolManifest): string[] => [tool.name, ...(tool.aliases ?? [])];
  const tool = tools.list().find((other) => namesOf(other).some((known) => known.toLowerCase() === name.toLowerCase()));
  if (tool !== undefined) return permissions.check(tool.name, inputFor(tool, typed));
  const meant = nearest(name, tools.list().flatMap(namesOf));
  throw new Error(
    `There is no tool named ${name}. ${meant ? `Did you mean ${meant}?` : 'Run "claw manifest" to list them.'}`,
  );
}

function inputFor({ name, access = {} }: ToolManifest, typed: string): JsonObject {
  const whole = parseObject(typed);
  if (whole !== undefined) return whole;
  if (typed === '') return {};
  const field = access.command ?? access.url ?? access.writes?.[0] ?? access.reads?.[0];
  if (field === undefined || typed.startsWith('{"'))
    throw new Error(`Give the input of ${name} as a valid JSON object.`);
  return { [field]: typed };
}

export function decisionView(decision: Decision): View {
  const lines = [VERDICTS[decision.behavior], decision.reason];
  if (decision.behavior !== 'deny' && decision.confinement !== 'danger-full-access') {
    lines.push(`It would run in the ${decision.confinement} sandbox.`);
  }
  if (decision.behavior === 'ask' && decision.rules.length > 0)
    lines.push(`To allow it always: ${decision.rules.join(', ')}`);
  return { type: 'text', text: lines.join('\n') };
}
