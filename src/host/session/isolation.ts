// Runs a subagent in a checkout of its own, and merges what it changed.
import path from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { rememberLast } from '../../lib/async/lazy.ts';
import { messageOf } from '../../lib/errors.ts';
import { currentBranch } from '../../lib/files/git-dirs.ts';
import { isInside, realPath, resolvePath } from '../../lib/files/paths.ts';
import { rebasePaths } from '../../lib/files/rebase.ts';
import { textsIn } from '../../lib/schema/field-paths.ts';
import { joinTexts, someOf } from '../../lib/text/strings.ts';
import type { Workspace } from '../../sdk/index.ts';
import { createBase, newBaseName } from '../checkouts/base.ts';
import { Checkout } from '../checkouts/checkout.ts';
import type { BaseContents } from '../checkouts/copy.ts';
import { whereWorkIs } from '../checkouts/left-over.ts';
import { readGit } from '../git/read-git.ts';
import { checkoutPolicy } from '../permissions/checkout-policy.ts';
import type { Policy } from '../permissions/policy.ts';
import { withoutCredentials } from '../processes/environment.ts';
import { saveOutput } from '../scheduler/output.ts';
import type { FileDelta } from '../undo/contract.ts';
import { patchOf } from '../undo/merge/patch.ts';
import type { AgentContext } from './agent-context.ts';
import { sandboxPrompts } from './sandbox-prompts.ts';
import { createExecution, type Services } from './services.ts';

const MAX_NAMED_FILES = 20;
const MAX_PATCH_CHARS = 20_000;

const INSTRUCTIONS = `Your workspace is a private copy of the project's present files. When you report, the changes to \
its files are merged into the project. Commits, branches and stashes are not, so make none, and keep the user's \
uncommitted changes. Nor is what commands write in ignored folders: say in your report what must be installed. \
Installed packages are read-only links, so delete their folder before you run an install.`;

/** What a session's isolated agents have in common. */
interface Shared {
  /** Copies and merges take turns, so that no copy has half of a merge. */
  inTurn: LimitFunction;
  /** The agents that start while it is being made share it. */
  base?: { name: string; contents: Promise<BaseContents> };
}
const sessions = new WeakMap<Workspace, Shared>();

/** A follow-up goes on in it, or after a conflict starts afresh and may redo its files. */
export interface KeptCheckout {
  checkout: Checkout;
  toRedo?: string[];
}

export interface IsolatedRun {
  /** For the checkout. */
  name: string;
  label: string;
  title: string;
  prompt: string;
  signal: AbortSignal;
  /** From the run before. */
  kept: KeptCheckout | undefined;
  /** The project's files have been copied. */
  onCopied(this: void): void;
  onKept(this: void, kept: KeptCheckout): void;
  work(this: void, services: Services, prompt: string, signal: AbortSignal): Promise<string>;
  /** Tells the agent something. */
  note(this: void, text: string): void;
}

/** Resolves to the report, with what became of the changes. */
export async function runIsolated(parent: AgentContext, run: IsolatedRun): Promise<string> {
  const { workspace, subagents, events } = parent.services;
  const { checkout, ready } = openCheckout(workspace, run);
  const services = checkoutServices(parent.services, checkout, ready, run);
  const prompt = `${rebasePaths(run.prompt, workspace.root, checkout.folder)}\n\n${INSTRUCTIONS}`;
  // Its first request does not wait for the files. If they cannot be had, it is stopped.
  const failure = new AbortController();
  ready.catch((error: unknown) =>
    failure.abort(new Error(`The project could not be copied, so leave isolation out. ${messageOf(error)}`)),
  );
  const [ended] = await Promise.allSettled([run.work(services, prompt, AbortSignal.any([run.signal, failure.signal]))]);
  // Its jobs end here, so that nothing writes while the changes are read.
  await services.processes.close();
  await ready.catch(() => {});

  const keep = (cause: string): string => {
    checkout.update({ owner: undefined });
    events.warn(`${run.label} was not merged, ${cause}. ${whereWorkIs(checkout)}`);
    return `Nothing was merged, ${cause}. ${whereWorkIs(checkout)}`;
  };
  const remove = (done: Checkout): void => subagents.waitAtClose(done.remove());
  const { changes, passedOver, doubt } = await checkout.work().catch((error: unknown) => {
    run.onKept({ checkout });
    throw new Error(keep(`since its changes could not be read (${messageOf(error)})`), { cause: error });
  });
  const goOnLater = (cause: string): string => {
    run.onKept({ checkout });
    return `${keep(cause)} A follow-up goes on there.`;
  };
  const isEmpty = changes.length === 0 && doubt === undefined;
  if (isEmpty) remove(checkout);
  if (ended.status === 'rejected') {
    const fate = isEmpty ? 'It changed nothing.' : goOnLater('since it did not finish');
    throw new Error(`${messageOf(ended.reason)} ${fate}`, { cause: ended.reason });
  }

  const report = (fate: string): string =>
    joinTexts(rebasePaths(ended.value, checkout.folder, workspace.root), fate) ?? '';
  const rest =
    passedOver.length > 0
      ? ` What it did to these is not merged, so do that yourself if it matters: ${namesOf(passedOver)}.`
      : '';
  if (isEmpty) return report(`It changed no file.${rest}`);
  if (doubt !== undefined) return report(goOnLater(`since ${doubt}`));
  const [from, to] = [checkout.record.branch, currentBranch(workspace.root)];
  if (from !== undefined && from !== to)
    return report(goOnLater(`since it started on ${from} and the project is now on ${to ?? 'no branch'}`));
  const nameOf = (file: string): string => path.relative(workspace.root, file);
  const files = changes.map(({ file }) => file);
  const obstacle = await merge(parent, changes, run.label).then(
    (conflicts) => conflicts.length > 0 && `since other changes conflict with it in ${namesOf(conflicts.map(nameOf))}`,
    (error: unknown) => `since the merge failed (${messageOf(error)})`,
  );
  if (obstacle) {
    run.onKept({ checkout, toRedo: files });
    return report(`${keep(obstacle)}\n${patchText(changes, parent)}`);
  }
  remove(checkout);
  if (run.kept?.toRedo?.every((file) => files.includes(file))) remove(run.kept.checkout);
  const merged = changes.map(({ file, after }) => nameOf(file) + (after.kind === 'absent' ? ' (deleted)' : ''));
  return report(`Its changes to files, and no commits, are merged: ${namesOf(merged)}.${rest}`);
}

function openCheckout(workspace: Workspace, run: IsolatedRun): { checkout: Checkout; ready: Promise<void> } {
  if (run.kept !== undefined && run.kept.toRedo === undefined && run.kept.checkout.claim()) {
    run.onCopied();
    return { checkout: run.kept.checkout, ready: Promise.resolve() };
  }
  if (isInside(workspace.stateDir, workspace.root))
    throw new Error("This folder holds claw's own state, so it cannot be copied. Leave isolation out.");
  const shared = sharedBy(workspace);
  const name = shared.base?.name ?? newBaseName();
  const checkout = Checkout.create(workspace, run.name, run.title, name);
  shared.base ??= {
    name,
    contents: shared.inTurn(() => createBase(workspace, name).finally(() => (shared.base = undefined))),
  };
  const ready = shared.base.contents.then((contents) => {
    const { leftOut } = contents;
    run.onCopied();
    if (leftOut.length > 0)
      run.note(`These are too large to copy, and can be read in ${workspace.root}: ${namesOf(leftOut)}.`);
    return checkout.fill(contents);
  });
  return { checkout, ready };
}

/** Resolves to the paths that conflict. */
function merge({ services }: AgentContext, changes: FileDelta[], label: string): Promise<string[]> {
  const { workspace, overrides, checkpoints, watchedFiles } = services;
  return sharedBy(workspace).inTurn(async () => {
    if (overrides.mode === 'read-only') throw new Error('the mode is now read-only');
    return (await watchedFiles.track(label, () => checkpoints.merge(changes, label))).conflicts;
  });
}

function checkoutServices(parent: Services, checkout: Checkout, ready: Promise<void>, run: IsolatedRun): Services {
  const original = parent.workspace;
  const rebase = (text: string): string => rebasePaths(text, original.root, checkout.folder);
  // An active virtual environment, for one, must be the checkout's.
  const env = Object.entries(withoutCredentials(original.env)).map(([name, value]) => [name, rebase(value)] as const);
  const workspace = {
    ...original,
    root: checkout.folder,
    cwd: rebase(original.cwd),
    env: Object.fromEntries(env),
    original,
  };
  const policyFor = rememberLast((policy: Policy) => checkoutPolicy(policy, workspace));
  const user = { ...sandboxPrompts(() => services, run), notify: parent.events.notify };
  const services: Services = {
    ...parent,
    ...createExecution(workspace, parent.config, user, {
      policy: () => policyFor(parent.permissions.policy()),
      shell: parent.shell,
      sandbox: parent.sandbox,
    }),
    workspace,
    ready,
    readGit: (args) => readGit(workspace, args),
    // The merge is what undo records, and what the watched files are checked after.
    checkpoints: {
      ...parent.checkpoints,
      api: { ...parent.checkpoints.api, capture: (work) => work() },
      ensureStep() {},
      warnOfLoss: async () => undefined,
      track(tool, input, work) {
        for (const written of textsIn(input, tool.access?.writes))
          checkout.noteWrite(realPath(resolvePath(written, workspace)));
        return work();
      },
    },
    watchedFiles: { ...parent.watchedFiles, trackCall: (_tool, _input, work) => work() },
  };
  return services;
}

function patchText(
  changes: FileDelta[],
  { services: { workspace, secrets, permissions }, outputDir }: AgentContext,
): string {
  const patch = secrets.mask(
    patchOf(
      changes.filter(({ file }) => !permissions.isHidden(file)),
      workspace.root,
    ),
  );
  const advice = 'Make these changes yourself, or follow the agent up to have it do so on the present files.';
  return `${advice} ${patch.length > MAX_PATCH_CHARS ? saveOutput(Buffer.from(patch), outputDir) : `\n\n${patch}`}`;
}

function namesOf(names: string[]): string {
  return someOf(names, MAX_NAMED_FILES);
}

function sharedBy(workspace: Workspace): Shared {
  const shared = sessions.get(workspace) ?? { inTurn: pLimit(1) };
  sessions.set(workspace, shared);
  return shared;
}
