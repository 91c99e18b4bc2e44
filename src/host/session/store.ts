import fs from 'node:fs';
import path from 'node:path';
import type { SessionSummary, Workspace } from '../../sdk/index.ts';
import { randomUuid } from '../../sdk/random-id.ts';
import { Conversation } from './conversation.ts';
import { LOG_VERSION, type Entry } from './entries.ts';
import { parseHeader, readLog } from './log-reader.ts';
import { isInUse } from './log-writer.ts';

const EXTENSION = '.jsonl';
const HEADER_BYTES = 8192;

/** A project's conversations on disk. */
export class ConversationStore {
  readonly #workspace: Workspace;
  readonly #dir: string;
  readonly #warn: (text: string) => void;

  constructor(workspace: Workspace, warn: (text: string) => void) {
    this.#workspace = workspace;
    this.#dir = path.join(workspace.projectStateDir, 'sessions');
    this.#warn = warn;
  }

  /** A subagent's log goes in a folder named for its parent's. */
  create(parent?: Conversation): Conversation {
    const id = randomUuid();
    const file = path.join(this.#dir, parent?.header.id ?? '', id + EXTENSION);
    const { cwd } = this.#workspace;
    return new Conversation(
      file,
      { type: 'session', version: LOG_VERSION, id, cwd, title: '', createdAt: Date.now() },
      { parent },
    );
  }

  copy(title: string, entries: readonly Entry[]): Conversation {
    const conversation = this.create();
    if (entries.length > 0) conversation.adopt(title, entries);
    return conversation;
  }

  /** Takes an id, the start of one, a file, or `true` for the latest. */
  async open(reference: string | true, fork = false): Promise<Conversation> {
    const file = this.#find(reference);
    if (!file.endsWith(EXTENSION)) {
      const { importClawCode } = await import('./claw-code-import.ts');
      const conversation = this.create();
      for (const fact of importClawCode(file)) conversation.record(fact);
      return conversation;
    }
    const { header, entries, damagedLines } = readLog(file);
    if (damagedLines.length > 0) {
      this.#warn(`${file} is damaged at line ${damagedLines.slice(0, 10).join(', ')}. The rest of it was loaded.`);
    }
    if (fork || path.dirname(file) !== this.#dir) return this.copy(header.title, entries);
    if (!isInUse(file)) return new Conversation(file, header, { stored: entries });
    const copy = this.copy(header.title, entries);
    this.#warn(`Session ${header.id} is open in another claw, so this one goes on in a copy: ${copy.header.id}.`);
    return copy;
  }

  /** Newest first. */
  list(limit = Infinity): SessionSummary[] {
    const files = this.#files()
      .flatMap((file) => {
        const stats = fs.statSync(file, { throwIfNoEntry: false });
        return stats === undefined ? [] : [{ file, updatedAt: stats.mtimeMs, bytes: stats.size }];
      })
      .sort((a, b) => b.updatedAt - a.updatedAt);
    const summaries = files.values().flatMap((found) => {
      const header = parseHeader(firstLine(found.file));
      return header === undefined ? [] : [{ id: header.id, title: header.title, ...found }];
    });
    return summaries.take(limit).toArray();
  }

  #files(): string[] {
    const names = fs.existsSync(this.#dir) ? fs.readdirSync(this.#dir) : [];
    return names.filter((name) => name.endsWith(EXTENSION)).map((name) => path.join(this.#dir, name));
  }

  #find(reference: string | true): string {
    if (reference === true) {
      const [latest] = this.list(1);
      if (latest === undefined)
        throw new Error('This project has no conversation to continue. Start one without --continue.');
      return latest.file;
    }
    const [match, ...others] = this.#files().filter((file) => path.basename(file).startsWith(reference.toLowerCase()));
    if (others.length > 0)
      throw new Error(`${others.length + 1} sessions start with "${reference}". Give more of the id.`);
    const file = match ?? path.resolve(this.#workspace.cwd, reference);
    if (fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return file;
    throw new Error(
      `"${reference}" is neither a session of this project nor a file. Run "claw sessions" to list them.`,
    );
  }
}

function firstLine(file: string): string {
  const descriptor = fs.openSync(file, 'r');
  try {
    const bytes = Buffer.allocUnsafe(HEADER_BYTES);
    const head = bytes.subarray(0, fs.readSync(descriptor, bytes));
    return head.toString('utf8', 0, head.includes('\n') ? head.indexOf('\n') : head.length);
  } finally {
    fs.closeSync(descriptor);
  }
}
