import { definePlugin, messageOf, type Host } from '../../sdk/index.ts';
import { findAgents } from './agents.ts';
import { memoryPlugin } from './memory/plugin.ts';
import { SKILLS_PLUGIN, skillsPlugin } from './prompts/plugin.ts';
import { offeredSkills, skillTool } from './prompts/skill-tool.ts';
import { findSkills, mayPreapprove, type Skill } from './prompts/skills.ts';
import { Reader } from './reader.ts';

/** The person's Markdown files: memory and rules, commands and skills, and agents. */
export default definePlugin({
  name: 'project-files',
  tools: [skillTool],
  async start(host) {
    const reader = new Reader(host);
    host.plugins.register(await memoryPlugin(reader));
    let withdrawAgents: (() => void)[] = [];

    async function offerAll(): Promise<void> {
      const skills = await findSkills(reader);
      await offerSkills(host, skills, reader);
      const agents = await findAgents(reader, skills);
      for (const withdraw of withdrawAgents.reverse()) withdraw();
      withdrawAgents = agents.map((agent) => host.agents.define(agent));
    }

    let scan = offerAll();
    await scan;

    // The settings change on /reload and on a grant of trust.
    const stopListening = host.settings.onChange(() => {
      scan = scan
        .then(offerAll)
        .catch((error) => host.notify('warning', `Commands, skills and agents did not reload: ${messageOf(error)}`));
      // A new command may be typed straight away, and may have any name.
      host.tools.expect('', scan);
    });
    return async () => {
      stopListening();
      await scan;
    };
  },
});

async function offerSkills(host: Host, skills: Skill[], reader: Reader): Promise<void> {
  // Asking now puts their allowed-tools into the trust question that opens a session.
  for (const skill of skills) await mayPreapprove(skill, reader);
  offeredSkills.set(host.workspace, { skills: skills.filter((skill) => skill.forModel), reader });
  host.plugins.unregister(SKILLS_PLUGIN);
  if (skills.length > 0) {
    const taken = host.tools
      .commands()
      .flatMap(({ name, aliases = [], overridable }) => (overridable ? [] : [name, ...aliases]));
    for (const problem of host.plugins.register(skillsPlugin(skills, taken, reader))) host.notify('warning', problem);
  }
}
