// What `claw sessions` and `claw sessions search` share.
import * as Flags from '@oclif/core/flags';
import { findWorkspace } from '../config/workspace.ts';
import { listAllLogs } from '../history/listing.ts';
import { allConversations, type ListedConversation } from './worktrees/conversations.ts';

type Listed = ListedConversation & { cwd?: string };

export const listingFlags = {
  all: Flags.boolean({ summary: 'Cover every project, and give the folder of each conversation' }),
  limit: Flags.integer({ min: 1, summary: 'List at most this many' }),
  json: Flags.boolean({ summary: 'Print JSON' }),
};

/** Those of this project and its worktrees, or of all projects. Newest first. */
export function conversationsFor(allProjects: boolean, limit?: number): Listed[] {
  const workspace = findWorkspace(process.cwd(), process.env);
  return allProjects ? listAllLogs(workspace, limit) : allConversations(workspace, limit);
}

export function placeOf({ cwd, worktree }: Listed): string | undefined {
  return cwd ?? worktree;
}

export function localTime(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}
