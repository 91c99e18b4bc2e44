import fs from 'node:fs';
import { createYield } from '../../../../lib/async/yield.ts';
import { ifPresent } from '../../../../lib/files/disk.ts';
import { resolvePath } from '../../../../lib/files/paths.ts';
import { messageOf, type ToolContext } from '../../../../sdk/index.ts';
import { ALL_LINES, covers } from '../line-ranges.ts';
import { identityOf, locate, notFound } from '../locate.ts';
import { mayShowLines, openTarget, type Target } from '../target.ts';
import { requireFileName, requireSeenWhole, wholeText } from '../write.ts';
import { applyHunks, type Patched } from './apply-hunks.ts';
import type { PatchHunk } from './changes.ts';

/** What a file holds, which a move takes to another. */
export interface Content extends Patched {
  /** The file that it was in before the patch, whose masks, encoding and mode it has. */
  origin: Target;
  /** Whether the patch wrote all of it. */
  isNew: boolean;
  /** Whether the result may show its lines. */
  mayShow: boolean;
}

/** A path as the patch has left it so far. */
export interface Draft {
  target: Target;
  /** Undefined where there is no file. */
  content?: Content;
  /** What the patch last removed from it. */
  removed?: Content;
}

/** The files that a patch touches, changed in memory only. */
export class Drafts {
  readonly #context: ToolContext;
  readonly #byIdentity = new Map<string, Draft>();
  /** Many hunks in a huge file take seconds, on the thread that draws the screen and takes an interrupt. */
  readonly #yield = createYield(async () => this.#context.signal.throwIfAborted());

  constructor(context: ToolContext) {
    this.#context = context;
  }

  all(): Draft[] {
    return [...this.#byIdentity.values()];
  }

  async add(path: string, written: string): Promise<void> {
    const draft = await this.#openToReplace(path);
    const { text } = wholeText(draft.target, written);
    draft.content = { origin: draft.target, text, isNew: true, mayShow: false, lines: [], notes: [] };
  }

  async update(path: string, hunks: PatchHunk[]): Promise<void> {
    const draft = await this.#open(path);
    const content = await this.#contentOf(draft);
    const { origin } = content;
    if (origin.isBinary && !content.isNew)
      throw new Error(`${origin.name} is a binary file, whose lines a patch cannot change.`);
    const quoted = hunks.map((hunk) => ({
      ...hunk,
      old_string: origin.quote(hunk.old_string),
      after: hunk.after?.map((header) => origin.quote(header)),
    }));
    const { text, lines, notes } = await applyHunks(origin.name, content.text, quoted, this.#yield);
    draft.content = { ...content, text, lines: [...content.lines, ...lines], notes: [...content.notes, ...notes] };
  }

  async remove(path: string): Promise<void> {
    // Rules and undo follow a link, so they would be about another file than the one that goes.
    if (ifPresent(() => fs.lstatSync(resolvePath(path, this.#context)))?.isSymbolicLink()) {
      throw new Error(`${path} is a soft link, which a patch does not delete or move. Use rm or mv.`);
    }
    const draft = await this.#open(path);
    draft.removed = await this.#contentOf(draft);
    draft.content = undefined;
  }

  /** `from` has been removed already. */
  async move(from: string, path: string): Promise<void> {
    const source = await this.#open(from);
    if (!source.removed)
      throw new Error(`${path} cannot take the content of ${from}, which the patch does not remove.`);
    const draft = await this.#openToReplace(path);
    // On some disks, names that differ only in letter case are one file.
    if (draft === source && resolvePath(from, this.#context) !== resolvePath(path, this.#context)) {
      throw new Error(`${from} and ${path} are the same file. Use mv to rename it.`);
    }
    draft.content = source.removed;
  }

  async #open(path: string): Promise<Draft> {
    requireFileName(path);
    const located = locate(path, this.#context);
    const started = this.#byIdentity.get(identityOf(located));
    if (started && started.target.file !== located.file) {
      throw new Error(
        `${started.target.name} and ${located.name} are hard links to one file. Name only one in a patch.`,
      );
    }
    if (started) return started;
    const target = await openTarget(located, this.#context);
    const draft: Draft = { target };
    if (target.stats) {
      const isAllKnown = target.isSeen && covers(target.known, ALL_LINES);
      const mayShow = isAllKnown || (await mayShowLines(target, path, this.#context));
      draft.content = { origin: target, text: target.text, isNew: false, mayShow, lines: [], notes: [] };
    }
    this.#byIdentity.set(identityOf(located), draft);
    return draft;
  }

  async #openToReplace(path: string): Promise<Draft> {
    const draft = await this.#open(path);
    const { content, target } = draft;
    if (content === undefined) return draft;
    if (content.isNew || content.origin !== target || content.lines.length > 0) {
      throw new Error(`The patch would overwrite what it has just written to ${target.name}.`);
    }
    await requireSeenWhole(target, this.#context).catch((cause: unknown) => {
      throw new Error(`${target.name} already exists. ${messageOf(cause)}`, { cause });
    });
    return draft;
  }

  async #contentOf({ target, content, removed }: Draft): Promise<Content> {
    if (content) return content;
    throw removed
      ? new Error(`The patch has already deleted or moved ${target.name}.`)
      : await notFound(target, this.#context);
  }
}
