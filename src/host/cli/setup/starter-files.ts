import fs from 'node:fs';
import path from 'node:path';
import { isInside, realPath, statOf } from '../../../lib/files/paths.ts';
import { settingsJsonSchema } from '../../config/json-schema.ts';
import { nodePackageIn } from '../../config/package-managers.ts';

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
const USUAL_SCRIPTS = ['build', 'test', 'lint', 'typecheck', 'format'];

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
  const node = await nodePackageIn([root]);
  const commands = [
    ...USUAL_SCRIPTS.flatMap((script) => (node?.scripts.includes(script) ? `${node.manager} run ${script}` : [])),
    ...Object.entries(COMMANDS_BY_MANIFEST).flatMap(([name, usual]) => (names.includes(name) ? usual : [])),
  ];
  const list = commands.map((command) => `- \`${command}\`\n`).join('');
  return `${MEMORY_NOTE}\n${list && `\n# Commands\n\n${list}`}`;
}
