import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';

/** Lets the person edit text in their own editor, which must be free to use the terminal. */
export async function editExternally(text: string): Promise<string> {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'claw-prompt-'));
  const file = path.join(folder, 'prompt.md');
  try {
    await fs.writeFile(file, text, { mode: 0o600 });
    // The variable is a shell line, such as `code --wait`. The file is passed apart from it.
    const { execa } = await import('execa');
    const { failed, signal, exitCode } = await execa('sh', ['-c', `${editor} "$1"`, 'sh', file], {
      stdio: 'inherit',
      reject: false,
      cleanup: false,
    });
    if (failed) {
      const cause = signal ?? `exit code ${exitCode}`;
      throw new Error(
        `${editor} ended with ${cause}, so the prompt is unchanged. Set EDITOR to choose another editor.`,
      );
    }
    return new TextDecoder().decode(await fs.readFile(file)).trimEnd();
  } finally {
    await fs.rm(folder, { recursive: true, force: true });
  }
}
