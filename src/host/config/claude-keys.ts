import type { Json, JsonObject } from '../../sdk/index.ts';
import { MODE_NAMES } from '../../sdk/modes.ts';
import { isObject } from './entries.ts';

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
  return settings;
}

const OTHER_HOOK_TYPES = ['prompt', 'agent', 'http', 'mcp_tool'];

function commandsOnly(group: Json, event: string, warn: (text: string) => void): Json {
  if (!isObject(group) || !Array.isArray(group.hooks)) return group;
  const hooks = group.hooks.filter((hook) => {
    const type = OTHER_HOOK_TYPES.find((other) => isObject(hook) && hook.type === other);
    if (type !== undefined) warn(`a ${event} hook of type "${type}" is skipped: claw runs only "command" hooks.`);
    return type === undefined;
  });
  return { ...group, hooks };
}
