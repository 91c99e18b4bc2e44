// What the words after /review stand for.
import * as z from 'zod';
import { resolvePath, statOf } from '../../../../lib/files/paths.ts';
import { parseObject } from '../../../../lib/json.ts';
import type { Context, Host } from '../../../../sdk/index.ts';
import {
  defaultBranch,
  emptyTree,
  git,
  lastCommit,
  patchOf,
  repositoryRoot,
  tryGit,
  untrackedFiles,
} from '../../git.ts';
import type { ChangeSet } from '../material.ts';

const GH_TIMEOUT_MS = 60_000;
const MAX_COMMITS = 50;
/** Seven digits or more are taken for a commit, unless they follow a `#`. */
const PULL_REQUEST = /^(?:#(\d+)|(\d{1,6})|(https?:\/\/[^/\s]+\/[^/\s]+\/[^/\s]+\/pull\/\d+)(?:[/?#]\S*)?)$/;

const pullRequestFields = z.object({ title: z.string(), body: z.string(), headRefOid: z.string() });

export interface Subject extends ChangeSet {
  /** As in `the uncommitted changes`. */
  name: string;
  /** What the author says of the changes. */
  description?: string;
  /** Tells the model how to see more than it is given. */
  access: string;
}

/** Undefined if the word names nothing that can be reviewed. */
export async function subjectNamed(word: string, context: Context): Promise<Subject | undefined> {
  const { host } = context;
  const reference = PULL_REQUEST.exec(word)?.slice(1).find(Boolean);
  if (reference !== undefined) return pullRequest(reference, context);
  await repositoryRoot(host);
  const subject = (await revisionsNamed(word, host)) ?? (await uncommittedIn(word, host));
  // A path that the editor has completed starts with an @.
  return subject ?? (/^@./.test(word) ? uncommittedIn(word.slice(1), host) : undefined);
}

async function uncommittedIn(path: string, host: Host): Promise<Subject | undefined> {
  const file = resolvePath(path, host.workspace);
  const subject = await uncommitted(host, `:(literal)${file}`);
  // A path that was deleted is known by its patch alone.
  const isKnown = subject.patch !== '' || statOf(file) !== undefined;
  return isKnown ? { ...subject, name: `the uncommitted changes in ${path}` } : undefined;
}

export async function uncommitted(host: Host, pathspec?: string): Promise<Subject> {
  const root = await repositoryRoot(host);
  const [patch, untracked] = await Promise.all([
    lastCommit(host).then((commit) => patchOf(host, [commit], pathspec)),
    untrackedFiles(host, pathspec),
  ]);
  const access = 'The files on disk have these changes, and `git diff HEAD -- <path>` shows those of a tracked one.';
  return { name: 'the uncommitted changes', root, patch, untracked, access };
}

async function revisionsNamed(word: string, host: Host): Promise<Subject | undefined> {
  const [, from, to] = /^(.*?)\.{2,3}(.*)$/.exec(word) ?? [];
  if (from !== undefined && (from || to)) return since(from || 'HEAD', to || 'HEAD', host);
  const commit = await commitNamed(word, host);
  if (commit === undefined) return undefined;
  const ref = word === 'HEAD' ? '' : ((await tryGit(host, 'rev-parse', '--symbolic-full-name', word)) ?? '');
  if (!/^refs\/(heads|remotes)\//.test(ref)) {
    const parent = (await commitNamed(`${commit}^`, host)) ?? (await emptyTree(host));
    return between(parent, commit, `the commit ${word}`, host);
  }
  const main = await defaultBranch(host);
  if (main === undefined)
    throw new Error(`The branch that ${word} started from is unknown. Name it, as in: /review trunk..${word}`);
  const isMain = ref === main.ref || ref === `refs/heads/${main.base}`;
  return isMain ? since(word, 'HEAD', host) : since(main.ref.replace(/^refs\/\w+\//, ''), word, host);
}

/** What `tip` has gained since it parted from `base`, so that the base's later commits do not show as removals. */
async function since(base: string, tip: string, host: Host): Promise<Subject | undefined> {
  const [from, to] = await Promise.all([commitNamed(base, host), commitNamed(tip, host)]);
  if (from === undefined || to === undefined) return undefined;
  const fork = await tryGit(host, 'merge-base', from, to);
  if (fork === undefined)
    throw new Error(`${base} and ${tip} have no commit in common. In a shallow clone, run "git fetch --unshallow".`);
  return between(fork, to, `the commits that ${tip} has and ${base} lacks`, host);
}

async function between(from: string, to: string, name: string, host: Host): Promise<Subject> {
  const [root, patch, description, head] = await Promise.all([
    repositoryRoot(host),
    patchOf(host, [from, to]),
    git(host, 'log', `--max-count=${MAX_COMMITS}`, '--format=%h %B', `${from}..${to}`),
    lastCommit(host),
  ]);
  const [start, end] = [from.slice(0, 12), to.slice(0, 12)];
  const onDisk =
    head === to ? 'They are checked out.' : `They are not checked out, so read a file with \`git show ${end}:<path>\`.`;
  return {
    name,
    root,
    patch,
    description,
    access: `${onDisk} \`git diff ${start} ${end} -- <path>\` shows a file's changes.`,
  };
}

function commitNamed(name: string, host: Host): Promise<string | undefined> {
  return tryGit(host, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`);
}

async function pullRequest(reference: string, context: Context): Promise<Subject> {
  const { host } = context;
  const [view, patch, head, root = host.workspace.root] = await Promise.all([
    gh(context, 'view', reference, '--json', 'title,body,headRefOid'),
    gh(context, 'diff', reference, '--color', 'never'),
    commitNamed('HEAD', host),
    tryGit(host, 'rev-parse', '--show-toplevel'),
  ]);
  const { data } = pullRequestFields.safeParse(parseObject(view));
  if (data === undefined) throw new Error('gh pr view gave an answer that claw cannot read. Update gh.');
  const access =
    data.headRefOid === head
      ? 'It is checked out, so the files on disk have these changes.'
      : 'It is not checked out, so the files on disk lack these changes. Say what you could not check for that reason.';
  return { name: `pull request ${reference}`, root, patch, description: `${data.title}\n\n${data.body}`, access };
}

async function gh({ exec, signal }: Context, ...args: string[]): Promise<string> {
  const { exitCode, stdout, stderr, failure } = await exec('gh', ['pr', ...args], { signal, timeoutMs: GH_TIMEOUT_MS });
  if (exitCode === 0) return stdout;
  if (failure?.includes('ENOENT'))
    throw new Error(
      'A pull request is fetched with gh, which is not on the PATH. Install it, or fetch the branch and review that.',
    );
  throw new Error(`gh pr ${args[0]} failed: ${stderr.trim() || failure}`);
}
