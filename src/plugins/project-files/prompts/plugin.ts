import * as z from 'zod';
import { defineCommand, type Command, type Plugin } from '../../../sdk/index.ts';
import type { Reader } from '../reader.ts';
import { expand } from './skill-tool.ts';
import { firstLine, skillNamed, type Skill } from './skills.ts';

export const SKILLS_PLUGIN = 'skills';
/** The list of skills is sent with every request, so the descriptions share this many characters. */
const LISTING_CHARS = 16_000;
const MAX_DESCRIPTION_CHARS = 1024;

/** Offers skills to the person as slash commands, and lists them for the model. */
export function skillsPlugin(skills: Skill[], takenNames: string[], reader: Reader): Plugin {
  const forModel = skills.filter((skill) => skill.forModel);
  return {
    name: SKILLS_PLUGIN,
    commands: skills
      .filter((skill) => skill.forUser)
      .flatMap((skill) =>
        commandNames(skill, takenNames, skills, reader).map((name) => commandFor(name, skill, reader)),
      ),
    sections: async () => (forModel.length > 0 ? [{ key: 'Skills', text: listing(forModel) }] : []),
  };
}

/** An alias is a command of its own, since only a name can replace one of claw's. */
function commandNames(skill: Skill, takenNames: string[], skills: Skill[], reader: Reader): string[] {
  const name = takenNames.includes(skill.name) ? `${skill.place.scope}:${skill.name}` : skill.name;
  if (name !== skill.name) reader.warn(skill.file, `runs as /${name}, since /${skill.name} is taken.`);
  const { alias } = skill;
  const isAliasFree = alias !== undefined && !takenNames.includes(alias) && skillNamed(alias, skills) === skill;
  return isAliasFree ? [name, alias] : [name];
}

function commandFor(name: string, skill: Skill, reader: Reader): Command {
  return defineCommand({
    name,
    description: shorten(skill.description || firstLine(skill.body), 200),
    argumentHint: skill.argumentHint,
    requiredPermission: 'read-only',
    argsSchema: z.object({ arguments: z.string().optional() }),
    run: async (args, context) => ({
      prompt: await expand(skill, args.arguments, reader, context),
      model: skill.model,
      agent: skill.agent,
    }),
  });
}

export function listing(skills: Skill[]): string {
  const share = Math.min(MAX_DESCRIPTION_CHARS, Math.floor(LISTING_CHARS / skills.length));
  const lines = skills.map(({ name, description }) => `- ${name}${description && `: ${shorten(description, share)}`}`);
  return ['Skills that you can load with the Skill tool:', ...lines].join('\n');
}

function shorten(text: string, chars: number): string {
  return text.length > chars ? `${text.slice(0, chars).toWellFormed()}…` : text;
}
