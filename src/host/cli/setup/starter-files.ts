import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { isInside, realPath, statOf } from '../../../lib/files/paths.ts';
import { parseJson, readText } from '../../config/data-file.ts';
import { settingsJsonSchema } from '../../config/json-schema.ts';

const SETTINGS = { $schema: './settings.schema.json', permissions: { allow: [], ask: [], deny: [] } };
const MEMORY_NOTE = `<!--
claw reads this file at the start of every session, without comments such as this one. Say what a newcomer would get
wrong: commands, how the parts fit, conventions and traps. Run /init in claw to have the model fill it in.
-->`;

const COMMANDS_BY_MANIFEST = {
  'Cargo.toml': ['cargo build', 'cargo test'],
  'go.mod': ['go build ./...', 'go test ./...'],
  'pom.xml': ['mvn verify'],
  gradlew: ['./gradlew build'],
  'pytest.ini': ['pytest'],
  Makefile: ['make'],
};
const RUNNERS_BY_LOCKFILE = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun' };
const USUAL_SCRIPTS = ['build', 'test', 'lint', 'typecheck', 'format'];
const packageJson = z.object({ scripts: z.record(z.string(), z.unknown()) });

/** Gives a project its settings, their schema and a memory file, and replaces nothing. Resolves to a line about each. */
export async function writeStarterFiles(root: string): Promise<string[]> {
  const names = fs.readdirSync(root);
  const memory = [...names, '.claude/CLAUDE.md', '.claw/CLAUDE.md'].find(
    (name) => /(^|\/)(agents|claude)\.md$/i.test(name) && statOf(path.join(root, name)),
  );
  return [
    create(root, '.claw/settings.json', `${JSON.stringify(SETTINGS, null, 2)}\n`),
    create(root, '.claw/settings.schema.json', settingsJsonSchema()),
    memory ? `Kept ${memory}` : create(root, 'AGENTS.md', await memoryText(root, names)),
  ];
}

function create(root: string, name: string, text: string): string {
  const file = path.join(root, name);
  if (statOf(file)?.isFile()) return `Kept ${name}`;
  if (!isInside(realPath(file), root))
    throw new Error(`${name} leads outside the project through a link. Remove the link.`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { flag: 'wx' });
  return `Created ${name}`;
}

async function memoryText(root: string, names: string[]): Promise<string> {
  const present = <T>(table: Record<string, T>): T[] =>
    Object.entries(table).flatMap(([name, value]) => (names.includes(name) ? [value] : []));
  const [runner = 'npm'] = present(RUNNERS_BY_LOCKFILE);
  const commands = [
    ...(await scriptsIn(root)).map((script) => `${runner} run ${script}`),
    ...present(COMMANDS_BY_MANIFEST).flat(),
  ];
  const list = commands.map((command) => `- \`${command}\`\n`).join('');
  return `${MEMORY_NOTE}\n${list && `\n# Commands\n\n${list}`}`;
}

async function scriptsIn(root: string): Promise<string[]> {
  try {
    const { scripts } = packageJson.parse(await parseJson(readText(path.join(root, 'package.json'))));
    return USUAL_SCRIPTS.filter((script) => script in scripts);
  } catch {
    return [];
  }
}
