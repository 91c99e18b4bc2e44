import fs from 'node:fs';
import { messageOf } from '../../../../lib/errors.ts';
import type { EditorSettings } from '../chat-session.ts';
import { DEFAULT_KEYS, useKeymap } from '../keymap.ts';

/** Puts the person's keys in force, and resolves to what is wrong with them. claw's own setting replaces Claude Code's file. */
export async function applyKeySettings({
  keybindings,
  claudeKeybindingsFile: file,
}: EditorSettings): Promise<string[]> {
  if (keybindings === undefined && !fs.existsSync(file)) {
    useKeymap(DEFAULT_KEYS);
    return [];
  }
  try {
    const { rebind } = await import('./rebind.ts');
    const { keymap, problems, losses } = rebind(
      keybindings ?? (await import('./claude-keybindings.ts')).readClaudeKeybindings(file),
    );
    useKeymap(keymap);
    // Claude Code's file cannot name the editor's actions, so it has no way to answer a warning about one.
    return keybindings ? [...problems, ...losses] : problems.map((problem) => `${file}: ${problem}`);
  } catch (error) {
    return [messageOf(error)];
  }
}
