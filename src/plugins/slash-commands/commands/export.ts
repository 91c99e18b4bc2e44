import fs from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { resolvePath, statOf } from '../../../lib/files/paths.ts';
import { codeOf, confirm, defineCommand } from '../../../sdk/index.ts';
import { exportDocumentOf } from '../export/document.ts';
import { unquote } from '../format.ts';

export default defineCommand({
  name: 'export',
  description: 'Save the conversation as Markdown, or as one HTML page if the name ends in .html',
  requiredPermission: 'workspace-write',
  argsSchema: z.object({ file: z.string().optional() }),
  async run({ file = '.' }, { host, ask }) {
    const transcript = exportDocumentOf(host);
    if (transcript.entries.length === 0)
      throw new Error('This conversation is empty. To export an earlier one, resume it first.');
    const named = resolvePath(unquote(file), host.workspace);
    const isFolder = unquote(file).endsWith('/') || statOf(named)?.isDirectory();
    const target = isFolder ? path.join(named, `claw-${host.conversation.id().slice(0, 8)}.md`) : named;
    const text = /\.html?$/i.test(target)
      ? (await import('../export/html.ts')).toHtml(transcript)
      : (await import('../export/markdown.ts')).toMarkdown(transcript);

    await fs.mkdir(path.dirname(target), { recursive: true });
    try {
      await fs.writeFile(target, text, { flag: 'wx', mode: 0o600 });
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
      if (!(await confirm(ask, `${target} exists. Replace it?`))) {
        throw new Error(`${target} exists, and was left as it is. Give another name.`, { cause: error });
      }
      await fs.writeFile(target, text);
    }
    return { views: [{ type: 'text', text: `Saved the conversation to ${target}` }] };
  },
});
