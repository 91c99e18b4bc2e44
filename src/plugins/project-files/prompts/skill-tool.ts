import * as z from 'zod';
import { listWithin } from '../../../lib/text/listing.ts';
import { nearest } from '../../../lib/text/nearest.ts';
import { defineTool, type Context, type Workspace } from '../../../sdk/index.ts';
import type { HookRegistry } from '../file-hooks.ts';
import type { Reader } from '../reader.ts';
import { skillNamed, type Skill } from './skills.ts';

const MAX_OUTPUT_CHARS = 200_000;
const MAX_MATCHES_CHARS = 8000;

/** What a session's skills are read and run with. */
export interface SkillServices {
  reader: Reader;
  hooks: HookRegistry;
}

export interface SkillUse {
  line: string | undefined;
  /** Absent where the person typed it. */
  callId?: string;
}

export interface SkillPrompt {
  prompt: string;
  /** The type of subagent that is to follow it. */
  agent?: string;
}

/** The skills that each session's model may load. A session's agents share its workspace object. */
export const offeredSkills = new WeakMap<Workspace, SkillServices & { skills: Skill[] }>();

export const skillTool = defineTool({
  name: 'Skill',
  description: 'Load a listed skill and follow its instructions. Do so first whenever a task fits one.',
  // Each session loads this file to ask whether the tool is available, and few need its schema.
  get inputSchema() {
    return z.object({ skill: z.string(), args: z.string().optional() });
  },
  requiredPermission: 'read-only',
  // A skill may run in a subagent.
  callerNeeds: ['agents'],
  inHost: true,
  // Its commands keep their own time, and may wait for an approval.
  timeoutMs: 0,
  maxOutputChars: MAX_OUTPUT_CHARS,
  unavailable: ({ workspace }) =>
    offeredSkills.get(workspace)?.skills.length ? undefined : 'There are no skills here.',
  async run(input, context) {
    const { host, callId, signal } = context;
    const offered = offeredSkills.get(host.workspace.original ?? host.workspace);
    const skill = skillNamed(input.skill, offered?.skills ?? []);
    if (!skill || !offered) throw new Error(explainMissing(input.skill, offered?.skills ?? []));
    // A rule such as Skill(deploy) must hold however the name was spelled.
    const isAllowed = skill.name === input.skill || (await context.authorize({ ...input, skill: skill.name }));
    if (!isAllowed) throw new Error(`The permission rules do not allow the skill "${skill.name}".`);
    const { prompt, agent } = await expand(skill, { line: input.args, callId }, offered, context);
    if (agent === undefined) {
      return { content: prompt, details: { type: 'text', text: `Loaded ${offered.reader.label(skill.file)}` } };
    }
    const report = await host.agents.run({ callId, type: agent, prompt, model: skill.model, signal });
    return `A subagent followed the skill, and reports:\n\n${report}`;
  },
});

/** It is also how the model finds what the list leaves out. */
function explainMissing(written: string, skills: Skill[]): string {
  const wanted = written.trim().toLowerCase();
  const matches = skills.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(wanted));
  const missing = `"${written}" is not among the listed skills.`;
  if (matches.length > 0) {
    const { lines, omitted } = listWithin(matches, MAX_MATCHES_CHARS);
    return [`${missing} These match it:`, ...lines, ...(omitted > 0 ? [`So do ${omitted} more.`] : [])].join('\n');
  }
  const guess = nearest(
    wanted,
    skills.map(({ name }) => name),
  );
  return guess ? `${missing} Did you mean "${guess}"?` : missing;
}

export async function expand(
  skill: Skill,
  use: SkillUse,
  services: SkillServices,
  context: Context,
): Promise<SkillPrompt> {
  return (await import('./expand.ts')).expandSkill(skill, use, services, context);
}
