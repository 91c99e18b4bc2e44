/** The settings that Claude Code has under another key. */
export const CLAUDE_NAMES: ReadonlyMap<string, string> = new Map([
  ['permissionMode', 'permissions.defaultMode'],
  ['effort', 'effortLevel'],
]);
