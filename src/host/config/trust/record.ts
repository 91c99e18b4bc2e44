import path from 'node:path';
import * as z from 'zod';
import { readStateFile, writeStateFile } from '../../../lib/files/state-file.ts';
import { projectStateDir } from '../workspace.ts';

const recordSchema = z.object({
  version: z.literal(1),
  root: z.string(),
  sources: z.record(
    z.string(),
    z.object({
      fingerprints: z.array(z.string()),
      /** For a config that is code: the files that it loaded when it ran. */
      loaded: z.array(z.string()).optional(),
    }),
  ),
});

/** What the person has trusted in each of a project's files. All paths are relative to the root. */
export type TrustedSources = z.output<typeof recordSchema>['sources'];

const recordFile = (stateDir: string, root: string): string => path.join(projectStateDir(stateDir, root), 'trust.json');

/** A record that is missing, damaged or another project's trusts nothing. */
export function readTrust(stateDir: string, root: string): TrustedSources {
  const record = readStateFile(recordFile(stateDir, root), recordSchema);
  return record?.root === root ? record.sources : {};
}

export function writeTrust(stateDir: string, root: string, sources: TrustedSources): void {
  writeStateFile(stateDir, recordFile(stateDir, root), { version: 1, root, sources });
}

/** Gives a new worktree its checkout's trust, which holds there only for content that is the same. */
export function copyTrust(stateDir: string, fromRoot: string, toRoot: string): void {
  writeTrust(stateDir, toRoot, readTrust(stateDir, fromRoot));
}
