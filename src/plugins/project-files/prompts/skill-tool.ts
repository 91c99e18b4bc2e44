import * as z from 'zod';
import { nearest } from '../../../lib/text/nearest.ts';
import { defineTool, type Context, type Workspace } from '../../../sdk/index.ts';
import type { Reader } from '../reader.ts';
import { skillNamed, type Skill } from './skills.ts';

const MAX_OUTPUT_CHARS = 200_000;

/** The skills that each session's model may load. A session's agents share its workspace object. */
export const offeredSkills = new WeakMap<Workspace, { skills: Skill[]; reader: Reader }>();

export const skillTool = defineTool({
  name: 'Skill',
  description: 'Load a listed skill and follow its instructions. Do so first whenever a task fits one.',
  // Each session loads this file to ask whether the tool is available, and few need its schema.
  get inputSchema() {
    return z.object({ skill: z.string(), args: z.string().optional() });
  },
  requiredPermission: 'read-only',
  inHost: true,
  // Its commands keep their own time, and may wait for an approval.
  timeoutMs: 0,
  maxOutputChars: MAX_OUTPUT_CHARS,
  unavailable: ({ workspace }) =>
    offeredSkills.get(workspace)?.skills.length ? undefined : 'There are no skills here.',
  async run(input, context) {
    const { host, callId, signal } = context;
    const { skills = [], reader } = offeredSkills.get(host.workspace) ?? {};
    const skill = skillNamed(input.skill, skills);
    if (!skill || !reader) {
      const names = skills.map(({ name }) => name);
      const guess = nearest(input.skill.toLowerCase(), names);
      throw new Error(`"${input.skill}" is not among the listed skills.${guess ? ` Did you mean "${guess}"?` : ''}`);
    }
    // A rule such as Skill(deploy) must hold however the name was spelled.
    const isAllowed = skill.name === input.skill || (await context.authorize({ ...input, skill: skill.name }));
    if (!isAllowed) throw new Error(`The permission rules do not allow the skill "${skill.name}".`);
    const prompt = await expand(skill, input.args, reader, context);
    if (skill.agent === undefined) {
      return { content: prompt, details: { type: 'text', text: `Loaded ${reader.label(skill.file)}` } };
    }
    const report = await host.agents.run({ callId, type: skill.agent, prompt, model: skill.model, signal });
    return `A subagent followed the skill, and reports:\n\n${report}`;
  },
});

export async function expand(
  skill: Skill,
  line: string | undefined,
  reader: Reader,
  context: Context,
): Promise<string> {
  const { expandSkill } = await import('./expand.ts');
  return expandSkill(skill, line?.trim() ?? '', reader, context);
}
