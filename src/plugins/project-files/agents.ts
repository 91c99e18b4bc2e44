import path from 'node:path';
import type { AgentType } from '../../sdk/index.ts';
import type { FrontMatter } from './front-matter.ts';
import { projectConfigPlaces, userPlaces } from './places.ts';
import type { Skill } from './prompts/skills.ts';
import type { Reader } from './reader.ts';

/** The agent types in `agents/` folders. Of two with one name the later wins, which is the project's. */
export async function findAgents(reader: Reader, skills: Skill[]): Promise<AgentType[]> {
  const agents: AgentType[] = [];
  for (const place of [...userPlaces(reader.workspace), ...projectConfigPlaces(reader.workspace)]) {
    for (const file of reader.markdownFiles(path.join(place.folder, 'agents'))) {
      if (/^readme\.md$/i.test(path.basename(file))) continue;
      const agent = await reader.parse(file, place, (fields) => agentOf(file, fields, skills));
      if (agent) agents.push(agent);
    }
  }
  return agents;
}

async function agentOf(file: string, fields: FrontMatter, skills: Skill[]): Promise<AgentType> {
  const description = await fields.text('description');
  if (description === undefined) throw new Error('an agent needs a "description" in its front matter.');
  const preloaded = skills.filter(({ name }) => fields.list('skills')?.includes(name));
  const model = fields.word('model');
  return {
    name: fields.word('name') ?? path.parse(file).name,
    description,
    instructions: [fields.body, ...preloaded.map(({ name, body }) => `# Skill: ${name}\n\n${body}`)].join('\n\n'),
    tools: fields.list('tools') ?? fields.list('allowed-tools'),
    disallowedTools: fields.list('disallowedTools'),
    model: model?.toLowerCase() === 'inherit' ? undefined : model,
    // A file may narrow an agent's mode, and never widen it.
    readOnly: ['plan', 'read-only'].includes(fields.word('permissionMode')?.toLowerCase() ?? ''),
  };
}
