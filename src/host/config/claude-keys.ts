import { isObject } from '../../lib/json.ts';
import { MODE_NAMES, type Json, type JsonObject } from '../../sdk/index.ts';
import { sandboxListsAsRules } from './claude-sandbox.ts';

/** Gives Claude Code's keys claw's names, and leaves out with a warning the kinds of hook that claw cannot run. */
export function translateClaudeKeys(data: JsonObject, warn: (text: string) => void): JsonObject {
  const { $schema: _editorHint, effortLevel, ...settings } = data;
  settings.effort ??= effortLevel;
  if (isObject(settings.permissions)) {
    const { defaultMode, ...permissions } = settings.permissions;
    settings.permissions = permissions;
    settings.permissionMode ??= defaultMode;
  }
  if (typeof settings.permissionMode === 'string') {
    const typed = settings.permissionMode.trim().toLowerCase();
    settings.permissionMode = MODE_NAMES.find((name) => name.toLowerCase() === typed) ?? settings.permissionMode;
    if (settings.permissionMode === 'dontAsk') settings.dontAsk = true;
  }
  if (isObject(settings.hooks)) {
    const events = Object.entries(settings.hooks).map(([event, groups]) => [
      event,
      Array.isArray(groups) ? groups.map((group) => commandsOnly(group, event, warn)) : groups,
    ]);
    settings.hooks = Object.fromEntries(events) as JsonObject;
  }
  return sandboxListsAsRules(settings, warn);
}

/** The name under which a file holds one of claw's keys. */
export function nameIn(written: JsonObject, key: string): string {
  return written[key] === undefined ? (CLAUDE_NAMES.get(key) ?? key) : key;
}

function commandsOnly(group: Json, event: string, warn: (text: string) => void): Json {
  if (!isObject(group) || !Array.isArray(group.hooks)) return group;
  const hooks = group.hooks.filter((hook) => {
    // With a command, another type is a slip, which the schema reports.
    if (!isObject(hook) || typeof hook.type !== 'string' || hook.type === 'command' || 'command' in hook) return true;
    warn(`a ${event} hook of type "${hook.type}" is skipped: claw runs only "command" hooks.`);
    return false;
  });
  return { ...group, hooks };
}

/** The settings that Claude Code has under another key. */
export const CLAUDE_NAMES: ReadonlyMap<string, string> = new Map([
  ['permissionMode', 'permissions.defaultMode'],
  ['effort', 'effortLevel'],
]);
