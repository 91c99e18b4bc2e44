import path from 'node:path';
import { statOf } from '../../lib/files/paths.ts';
import { messageOf, type Host } from '../../sdk/index.ts';
import { findAgents } from './agents.ts';
import { configPlacesIn, projectPlace, type SourceFolder } from './places.ts';
import { listing, SKILLS_PLUGIN, skillsPlugin } from './prompts/plugin.ts';
import { offeredSkills } from './prompts/skill-tool.ts';
import { findSkills, mayPreapprove, type Skill } from './prompts/skills.ts';
import type { Reader } from './reader.ts';

/** Keeps a session's commands, skills and agents in step with their files. */
export class ProjectFileLoader {
  /** The latest reading of the files. They run one at a time. */
  scan: Promise<void> = Promise.resolve();
  readonly #host: Host;
  readonly #reader: Reader;
  /** The config folders that a subfolder may have, by each subfolder that a tool has touched. */
  readonly #entered = new Map<string, SourceFolder[]>();
  #skills: Skill[] = [];
  #withdrawAgents: (() => void)[] = [];

  constructor(host: Host, reader: Reader) {
    this.#host = host;
    this.#reader = reader;
  }

  refresh(): Promise<void> {
    return (this.scan = this.scan
      .then(() => this.#offerAll())
      .catch((error) => this.#host.notify('warning', `Commands, skills and agents did not load: ${messageOf(error)}`)));
  }

  /** Adds the skills of subfolders that are touched for the first time. Resolves to what the model is told of them. */
  async enter(folders: string[]): Promise<string | undefined> {
    const places = folders.flatMap((folder) => {
      if (this.#entered.has(folder)) return [];
      const own = configPlacesIn(projectPlace(folder, this.#reader.workspace));
      this.#entered.set(folder, own);
      return own;
    });
    if (!places.some(({ folder }) => statOf(path.join(folder, 'skills')))) return undefined;
    await this.refresh();
    const added = this.#skills.filter(({ place, forModel }) => forModel && places.includes(place));
    return added.length > 0 ? listing(added) : undefined;
  }

  async #offerAll(): Promise<void> {
    this.#skills = await findSkills(this.#reader, [...this.#entered.values()].flat());
    await offerSkills(this.#host, this.#skills, this.#reader);
    const agents = await findAgents(this.#reader, this.#skills);
    for (const withdraw of this.#withdrawAgents.reverse()) withdraw();
    this.#withdrawAgents = agents.map((agent) => this.#host.agents.define(agent));
  }
}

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
