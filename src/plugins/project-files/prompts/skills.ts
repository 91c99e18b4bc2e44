import path from 'node:path';
import { isInside, realPath } from '../../../lib/files/paths.ts';
import type { FrontMatter } from '../front-matter.ts';
import { projectConfigPlaces, userPlaces, type SourceFolder } from '../places.ts';
import type { Reader } from '../reader.ts';

const SKILL_FILE = /^skill\.md$/i;
const UNTYPEABLE = /[^\p{L}\p{N}_:-]/gu;

/** A stored prompt: `skills/<name>/SKILL.md` or `commands/<name>.md`. The two differ only in where they lie. */
export interface Skill extends SkillSource {
  /** A skill's `name` field, where that differs from its folder's name. */
  alias?: string;
  /** Empty for a command that states none. */
  description: string;
  body: string;
  argumentHint?: string;
  argumentNames: string[];
  /** Permission rules that hold for the turn in which it runs. */
  allowedTools: string[];
  model?: string;
  /** The type of subagent that follows it, where it is not for the conversation itself. */
  agent?: string;
  forUser: boolean;
  forModel: boolean;
}

interface SkillSource {
  /** From its file or folder. */
  name: string;
  kind: 'skill' | 'command';
  file: string;
  place: SourceFolder;
}

/**
 * Of two with one name, a skill beats a command, and the person's own beats the project's.
 * One from `subfolders` replaces none: it takes its folder into its name, as in `apps:web:deploy`.
 */
export async function findSkills(reader: Reader, subfolders: SourceFolder[]): Promise<Skill[]> {
  const places = [...projectConfigPlaces(reader.workspace), ...userPlaces(reader.workspace)];
  const sources = [
    ...places.flatMap((place) => commandsIn(place, reader)),
    ...places.flatMap((place) => skillsIn(place, reader)),
  ];
  const byName = new Map<string, Skill>();
  for (const source of sources) {
    const skill = await loadSkill(source, reader);
    if (skill) byName.set(skill.name, skill);
  }
  for (const source of subfolders.flatMap((place) => skillsIn(place, reader))) {
    const folder = path.relative(reader.workspace.root, path.dirname(source.place.folder));
    const name = byName.has(source.name)
      ? `${typeable(folder).replaceAll('/', ':').replaceAll(UNTYPEABLE, '')}:${source.name}`
      : source.name;
    const skill = await loadSkill({ ...source, name }, reader);
    if (skill) byName.set(name, skill);
  }
  return [...byName.values()];
}

export function loadSkill(source: SkillSource, reader: Reader): Promise<Skill | undefined> {
  return reader.parse(source.file, source.place, (fields) => skillOf(source, fields, reader));
}

/** Whether its `allowed-tools` are in force. Those of a project widen permissions, so they need trust. */
export async function mayPreapprove({ name, file, place, allowedTools }: Skill, reader: Reader): Promise<boolean> {
  const isUsers = place.scope === 'user';
  if (allowedTools.length === 0 || (isUsers && !isInside(realPath(file), reader.workspace.root))) return true;
  const description = `/${name} may use without asking: ${allowedTools.join(', ')}`;
  // The rest of the file says what those tools are used for, and whether the model may start it.
  return reader.isTrusted({ source: file, description, coversFile: true, isUsers });
}

export function skillNamed(written: string, skills: Skill[]): Skill | undefined {
  const wanted = typeable(written.trim().replace(/^\//, ''));
  return skills.find(({ name }) => name === wanted) ?? skills.find(({ alias }) => alias === wanted);
}

/** Tells the model where the files that a skill names are. A command has none. */
export function folderNote({ kind, file }: Skill): string {
  return kind === 'skill' ? `This skill's own files are in ${path.dirname(file)}` : '';
}

function commandsIn(place: SourceFolder, reader: Reader): SkillSource[] {
  const folder = path.join(place.folder, 'commands');
  return reader.markdownFiles(folder).map((file) => {
    const name = path.relative(folder, file).slice(0, -'.md'.length).replaceAll(path.sep, ':');
    return { name: typeable(name), kind: 'command', file, place };
  });
}

function skillsIn(place: SourceFolder, reader: Reader): SkillSource[] {
  const folder = path.join(place.folder, 'skills');
  return reader
    .markdownFiles(folder, (names) => names.some((name) => SKILL_FILE.test(name)))
    .filter((file) => SKILL_FILE.test(path.basename(file)))
    .map((file) => ({ name: typeable(path.basename(path.dirname(file))), kind: 'skill', file, place }));
}

async function skillOf(source: SkillSource, fields: FrontMatter, reader: Reader): Promise<Skill> {
  if (fields.body === '') throw new Error('it holds no prompt.');
  const stated = [await fields.text('description'), await fields.text('when_to_use')].filter(Boolean).join(' ');
  const alias = typeable(fields.word('name') ?? source.name);
  const allowedTools = fields.list('allowed-tools') ?? [];
  // A command that does not describe itself was written for a person to start, and so were its pre-approvals.
  const isForPersonOnly = source.kind === 'command' && stated === '' && allowedTools.length > 0;
  const isForked = fields.word('context')?.toLowerCase() === 'fork';
  return {
    ...source,
    alias: source.kind === 'skill' && alias !== source.name ? alias : undefined,
    description: stated || (source.kind === 'skill' ? firstLine(fields.body) : ''),
    body: fields.body,
    argumentHint: await fields.text('argument-hint'),
    argumentNames: fields.list('arguments')?.filter((name) => /^[a-z_]\w*$/i.test(name)) ?? [],
    allowedTools,
    model: await reader.modelOf(fields, source.file, source.place),
    agent: isForked ? (fields.word('agent') ?? 'general') : undefined,
    forUser: fields.flag('user-invocable') ?? true,
    forModel: !fields.flag('disable-model-invocation') && !isForPersonOnly,
  };
}

export function firstLine(body: string): string {
  return body.replace(/\n.*/s, '').replace(/^#+\s*/, '');
}

/** A name as it can be typed after a slash. macOS stores file names decomposed, and keyboards send them composed. */
function typeable(name: string): string {
  return name.normalize('NFC').toLowerCase().replaceAll(/\s+/g, '-');
}
