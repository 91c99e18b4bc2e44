import * as z from 'zod';
import { defineCommand, defineTool, type Command, type Context, type Plugin, type Tool } from '../../../sdk/index.ts';
import { nearest } from '../../../sdk/nearest.ts';
import type { Reader } from '../reader.ts';
import type { Skill } from './skills.ts';

export const SKILLS_PLUGIN = 'skills';
/** The list of skills is sent with every request, so the descriptions share this many characters. */
const LISTING_CHARS = 16_000;
const MAX_DESCRIPTION_CHARS = 1024;
const MAX_SKILL_OUTPUT_CHARS = 200_000;

/** Offers skills to the person as slash commands, and to the model through the Skill tool. */
export function skillsPlugin(skills: Skill[], takenNames: string[], reader: Reader): Plugin {
  const forModel = skills.filter((skill) => skill.forModel);
  return {
    name: SKILLS_PLUGIN,
    commands: skills.filter((skill) => skill.forUser).map((skill) => commandFor(skill, takenNames, reader)),
    tools: forModel.length > 0 ? [skillTool(forModel, reader)] : [],
    sections: async () => (forModel.length > 0 ? [{ key: 'Skills', text: listing(forModel) }] : []),
  };
}

function commandFor(skill: Skill, takenNames: string[], reader: Reader): Command {
  const name = takenNames.includes(skill.name) ? `${skill.place.scope}:${skill.name}` : skill.name;
  if (name !== skill.name) reader.warn(skill.file, `runs as /${name}, since /${skill.name} is taken.`);
  return defineCommand({
    name,
    description: shorten(skill.description, 200),
    argumentHint: skill.argumentHint,
    requiredPermission: 'read-only',
    argsSchema: z.object({ arguments: z.string().optional() }),
    run: async (args, context) => ({
      prompt: await expand(skill, args.arguments, reader, context),
      model: skill.model,
    }),
  });
}

function skillTool(skills: Skill[], reader: Reader): Tool {
  return defineTool({
    name: 'Skill',
    description: 'Load a listed skill and follow its instructions. Do so first whenever a task fits one.',
    inputSchema: z.object({ skill: z.string(), args: z.string().optional() }),
    requiredPermission: 'read-only',
    inHost: true,
    // Its commands keep their own time, and may wait for an approval.
    timeoutMs: 0,
    maxOutputChars: MAX_SKILL_OUTPUT_CHARS,
    async run(input, context) {
      const wanted = input.skill.trim().replace(/^\//, '').toLowerCase();
      const skill = skills.find(({ name }) => name === wanted);
      if (skill) {
        const content = await expand(skill, input.args, reader, context);
        return { content, details: { type: 'text', text: `Loaded ${reader.label(skill.file)}` } };
      }
      const guess = nearest(
        wanted,
        skills.map(({ name }) => name),
      );
      throw new Error(`"${wanted}" is not among the listed skills.${guess ? ` Did you mean "${guess}"?` : ''}`);
    },
  });
}

async function expand(skill: Skill, line: string | undefined, reader: Reader, context: Context): Promise<string> {
  const { expandSkill } = await import('./expand.ts');
  return expandSkill(skill, line?.trim() ?? '', reader, context);
}

function listing(skills: Skill[]): string {
  const share = Math.min(MAX_DESCRIPTION_CHARS, Math.floor(LISTING_CHARS / skills.length));
  const lines = skills.map(({ name, description }) => `- ${name}: ${shorten(description, share)}`);
  return ['Skills that you can load with the Skill tool:', ...lines].join('\n');
}

function shorten(text: string, chars: number): string {
  return text.length > chars ? `${text.slice(0, chars).toWellFormed()}…` : text;
}
