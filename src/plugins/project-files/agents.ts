import path from 'node:path';
import type { AgentType } from '../../sdk/index.ts';
import type { FrontMatter } from './front-matter.ts';
import { projectConfigPlaces, userPlaces, type SourceFolder } from './places.ts';
import { folderNote, skillNamed, type Skill } from './prompts/skills.ts';
import type { Reader } from './reader.ts';

/** The agent types in `agents/` folders. Of two with one name the later wins, which is the project's. */
export async function findAgents(reader: Reader, skills: Skill[]): Promise<AgentType[]> {
  const agents: AgentType[] = [];
  for (const place of [...userPlaces(reader.workspace), ...projectConfigPlaces(reader.workspace)]) {
    for (const file of reader.markdownFiles(path.join(place.folder, 'agents'))) {
      if (/^readme\.md$/i.test(path.basename(file))) continue;
      const agent = await reader.parse(file, place, (fields) => agentOf(file, place, fields, skills, reader));
      if (agent) agents.push(agent);
    }
  }
  return agents;
}

async function agentOf(
  file: string,
  place: SourceFolder,
  fields: FrontMatter,
  skills: Skill[],
  reader: Reader,
): Promise<AgentType> {
  const description = await fields.text('description');
  if (description === undefined) throw new Error('an agent needs a "description" in its front matter.');
  const name = fields.word('name') ?? path.parse(file).name;
  const tools = fields.list('tools') ?? fields.list('allowed-tools');
  const preloaded = (fields.list('skills') ?? []).flatMap((wanted) => {
    const skill = skillNamed(wanted, skills);
    if (skill === undefined) reader.warn(file, `names the skill "${wanted}", which does not exist.`);
    return skill ? [`# Skill: ${skill.name}`, folderNote(skill), skill.body] : [];
  });
  return {
    // Claude Code's name for the general agent.
    name: name === 'general-purpose' ? 'general' : name,
    description,
    instructions: [fields.body, ...preloaded].filter(Boolean).join('\n\n'),
    // Claude Code lists an agent that has no limit as having "All tools", and people copy that.
    tools: /^all( tools)?$/i.test(tools?.join(' ') ?? '') ? undefined : tools,
    disallowedTools: fields.list('disallowedTools'),
    model: await reader.modelOf(fields, file, place),
    // A file may narrow an agent's mode, and never widen it.
    readOnly: ['plan', 'read-only'].includes(fields.word('permissionMode')?.toLowerCase() ?? ''),
  };
}
