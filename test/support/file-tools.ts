import fs from 'node:fs';
import path from 'node:path';
import { SeenFiles } from '../../src/host/history/seen-files.ts';
import { createExec } from '../../src/host/processes/exec.ts';
import { Secrets } from '../../src/host/secrets/index.ts';
import { validate } from '../../src/lib/schema/validate.ts';
import applyPatch from '../../src/plugins/core-tools/tools/apply-patch.ts';
import editFile from '../../src/plugins/core-tools/tools/edit-file.ts';
import globSearch from '../../src/plugins/core-tools/tools/glob-search.ts';
import grepSearch from '../../src/plugins/core-tools/tools/grep-search.ts';
import notebookEdit from '../../src/plugins/core-tools/tools/notebook-edit.ts';
import readFile from '../../src/plugins/core-tools/tools/read-file.ts';
import writeFile from '../../src/plugins/core-tools/tools/write-file.ts';
import { scratchDir } from './stage.ts';

/** The file tools on a scratch project, with real files and processes and no model. */
export function openFileTools() {
  const home = scratchDir();
  const cwd = path.join(home, 'project');
  fs.mkdirSync(cwd);
  const seen = new SeenFiles();
  const stateDir = path.join(home, '.claw');
  const workspace = { cwd, root: cwd, home, stateDir, projectStateDir: stateDir, env: {} };
  const context = {
    cwd,
    root: cwd,
    home,
    hiddenPaths: [],
    modelReadsPdf: true,
    signal: new AbortController().signal,
    exec: createExec({ cwd, env: { HOME: home } }),
    lastSeen: async (file) => seen.last(file),
    recentlySeen: async (file) => ({ fingerprints: seen.recent(file), isInContext: true }),
    authorize: async () => true,
    host: {
      workspace,
      permissions: { check: async () => ({ behavior: 'allow' }) },
      secrets: new Secrets({ workspace, settings: { get: () => ({}) } }),
    },
  };
  const call = async (tool, input) => {
    const validation = await validate(tool.inputSchema, input);
    if (!validation.ok) throw new Error(validation.problem);
    const output = await tool.run(validation.input, context);
    seen.add(output.seen);
    return output.content ?? output;
  };
  const file = (name) => path.resolve(cwd, name);
  return {
    context,
    seen,
    file,
    bytes: (name) => fs.readFileSync(file(name), 'latin1'),
    text: (name) => fs.readFileSync(file(name), 'utf8'),
    put(name, content) {
      fs.mkdirSync(path.dirname(file(name)), { recursive: true });
      fs.writeFileSync(file(name), content);
    },
    read: (path, more = {}) => call(readFile, { path, ...more }),
    write: (path, content) => call(writeFile, { path, content }),
    edit: (path, old_string, new_string, more = {}) => call(editFile, { path, old_string, new_string, ...more }),
    editMany: (edits, more = {}) => call(editFile, { edits, ...more }),
    patch: (input) => call(applyPatch, { input }),
    editCell: (notebook_path, more) => call(notebookEdit, { notebook_path, ...more }),
    glob: (pattern, more = {}) => call(globSearch, { pattern, ...more }),
    grep: (pattern, more = {}) => call(grepSearch, { pattern, ...more }),
    grepMany: (inputs) => grepSearch.runMany(inputs, context),
  };
}

/** A patch with these lines between its first and last. */
export function patchOf(...lines: string[]) {
  return ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
}

/** A PDF with a line of text on each page. */
export function pdfOf(pages) {
  const font = '/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>';
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${3 + 2 * index} 0 R`).join(' ')}]>>`,
    ...pages.flatMap((text, index) => {
      const drawing = `BT /F 12 Tf 10 50 Td (${text}) Tj ET`;
      const page = `<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 100]${font}/Contents ${4 + 2 * index} 0 R>>`;
      return [page, `<</Length ${drawing.length}>>stream\n${drawing}\nendstream`];
    }),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return `%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF\n`;
}
