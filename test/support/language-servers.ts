import fs from 'node:fs';
import path from 'node:path';
import { openStage } from './stage.ts';

const REPOSITORY = path.resolve(import.meta.dirname, '../..');
/** scripts/setup installs these, and clangd. */
const SERVERS = path.join(REPOSITORY, 'scripts/language-servers/node_modules');
export const NATIVE_TYPESCRIPT = fs.realpathSync(path.join(REPOSITORY, 'node_modules/typescript'));
export const FAKE_SERVER = path.join(REPOSITORY, 'test/e2e/fixtures/language-server.mjs');

export const edit = (file: string, from: string, to: string) => ({
  tool: 'edit_file',
  input: { path: file, old_string: from, new_string: to },
});
export const read = (file: string) => ({ tool: 'read_file', input: { path: file } });
export const bash = (command: string) => ({ tool: 'bash', input: { command } });
export const find = (file: string, symbol: string, more = {}) => ({
  tool: 'find_symbol',
  input: { path: file, symbol, ...more },
});
export const rename = (file: string, symbol: string, newName: string, more = {}) => ({
  tool: 'rename_symbol',
  input: { path: file, symbol, new_name: newName, ...more },
});

/** A stage with these files, on which language servers are switched on. */
export async function openProject(files: Record<string, string | object>, settings: object = {}) {
  const stage = await openStage();
  delete stage.env.CLAW_DISABLE_LANGUAGE_SERVERS;
  stage.env.PATH = `${SERVERS}/.bin:${stage.env.PATH}:${process.env.PATH}`;
  for (const [name, content] of Object.entries(files)) stage.write(name, content);
  stage.write('../home/.claw/settings.json', settings);
  return {
    ...stage,
    /** Plays a reply for each list of calls. */
    work(steps: Parameters<typeof stage.model.play>, ...flags: string[]) {
      stage.model.play(...steps);
      return stage.claw(['-p', 'Work.', ...flags]);
    },
    texts: () => stage.results().map(({ text }) => text),
    /** The lines of each report of new errors that the model has had by a request, by default the last. */
    reports(request = -1) {
      const blocks = stage.model.requests.at(request)?.body.messages.flatMap(({ content }) => content) ?? [];
      const texts = blocks.map((block) => (typeof block === 'string' ? block : (block.text ?? '')));
      return texts.flatMap(
        (text) => /New errors after your edits.*\n([^]*?)(\n<\/|$)/.exec(text)?.[1].split('\n') ?? [],
      );
    },
  };
}
