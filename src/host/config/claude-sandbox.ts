import * as z from 'zod';
import type { JsonObject } from '../../sdk/index.ts';

const list = z.array(z.string()).default([]);
const rest = z.json();

const withLists = z.object({
  permissions: z.object({ deny: list, additionalDirectories: list }).catchall(rest).prefault({}),
  sandbox: z
    .object({
      filesystem: z.object({ allowRead: list, allowWrite: list, denyRead: list, denyWrite: list }).prefault({}),
      network: z.object({ deniedDomains: list }).catchall(rest).prefault({}),
    })
    .catchall(rest),
});

/** Claude Code's sandbox has lists of paths and domains of its own. claw's is built from the rules, so they become rules. */
export function sandboxListsAsRules(settings: JsonObject, warn: (text: string) => void): JsonObject {
  const { data } = withLists.safeParse(settings);
  if (data === undefined) return settings;
  const {
    filesystem,
    network: { deniedDomains, ...network },
    ...sandbox
  } = data.sandbox;
  const { allowRead, allowWrite, denyRead, denyWrite } = filesystem;
  // The usual pair denies the home folder and allows the project in it. Half of that would deny the project.
  if (allowRead.length > 0) {
    warn(
      'sandbox.filesystem.allowRead and denyRead are skipped: a deny rule has no exceptions. Deny each path with Read(...).',
    );
  }
  const deny = [
    ...data.permissions.deny,
    ...(allowRead.length > 0 ? [] : denyRead).map((file) => `Read(${specifierOf(file)})`),
    ...denyWrite.map((file) => `Edit(${specifierOf(file)})`),
    ...deniedDomains.map((domain) => `WebFetch(domain:${domain})`),
  ];
  const additionalDirectories = [
    ...data.permissions.additionalDirectories,
    ...allowWrite.map((folder) => folder.replace(/\/\*\*$/, '')),
  ];
  return {
    ...settings,
    permissions: { ...data.permissions, deny, additionalDirectories },
    sandbox: { ...sandbox, network },
  };
}

/** In these lists one slash starts an absolute path, which in a rule takes two. */
function specifierOf(file: string): string {
  return file.replace(/^\/(?!\/)/, '//');
}
