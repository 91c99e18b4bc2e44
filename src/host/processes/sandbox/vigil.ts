import type { Workspace } from '../../../sdk/index.ts';
import { isInside } from '../../../sdk/paths.ts';
import { onMakingWay } from '../../../sdk/placeholder.ts';
import { shellQuote } from '../../../sdk/shell-quote.ts';
import { entryPath } from '../../installation.ts';
import type { Keeper } from '../keeper.ts';
import { restoreBaseline, type Baseline } from './watch.ts';

/** Long enough that commands which follow each other at once pay for no look between them. */
const FIRST_LOOK_MS = 250;
const LATER_LOOKS_MS = 1000;

interface Options {
  workspace: Workspace;
  keeper: Keeper;
  takeBaseline(): Baseline;
  report(sentence: string): void;
}

interface Shift {
  baseline: Baseline;
  dismissKeeper(): void;
  stopListening(): void;
}

/**
 * Guards what no mount can, for as long as anything runs in a sandbox: a job, or what a command left behind.
 * If claw is killed meanwhile, the keeper takes the last look.
 */
export class Vigil {
  readonly #options: Options;
  #shift: Shift | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(options: Options) {
    this.#options = options;
  }

  /** Call it before a command starts. */
  begin(): void {
    this.#stopLooking();
    if (this.#shift) return;
    const baseline = this.#options.takeBaseline();
    if (baseline.watched.length === 0 && !baseline.lacksRepository) return;
    const shift: Shift = {
      baseline,
      dismissKeeper: this.#instructKeeper(baseline),
      // What claw itself writes has been approved.
      stopListening: onMakingWay((written) => {
        const rest = baseline.watched.filter(({ file, was }) => was !== false || !isInside(written, file));
        if (rest.length === baseline.watched.length) return;
        baseline.watched = rest;
        shift.dismissKeeper();
        shift.dismissKeeper = this.#instructKeeper(baseline);
      }),
    };
    this.#shift = shift;
  }

  /** Looks now and then, and ends once nothing runs. */
  keepWhile(isBusy: () => Promise<boolean>, delayMs: number = FIRST_LOOK_MS): void {
    this.#stopLooking();
    const shift = this.#shift;
    if (!shift) return;
    const look = async (): Promise<void> => {
      const goesOn = await isBusy();
      if (this.#timer !== timer) return;
      if (!goesOn) return this.end();
      await this.#restore(shift);
      if (this.#timer === timer) this.keepWhile(isBusy, LATER_LOOKS_MS);
    };
    const timer = (this.#timer = setTimeout(() => void look(), delayMs).unref());
  }

  /** Takes a last look. */
  async end(): Promise<void> {
    this.#stopLooking();
    const shift = this.#shift;
    if (!shift) return;
    this.#shift = undefined;
    shift.stopListening();
    await this.#restore(shift);
    shift.dismissKeeper();
  }

  #stopLooking(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #restore({ baseline }: Shift): Promise<void> {
    return restoreBaseline(this.#options.workspace, baseline, this.#options.report);
  }

  #instructKeeper(baseline: Baseline): () => void {
    const { workspace, keeper } = this.#options;
    const orders = JSON.stringify([{ ...workspace, cwd: '/', env: { PATH: workspace.env.PATH } }, baseline]);
    return keeper.atEnd(
      `printf %s ${shellQuote(orders)} | ${shellQuote(process.execPath, entryPath('restore-baseline'))}`,
    );
  }
}
