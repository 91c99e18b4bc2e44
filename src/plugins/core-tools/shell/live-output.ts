import { plainText } from '../../../lib/text/plain-text.ts';
import type { ToolContext } from '../../../sdk/index.ts';
import { OpenLine } from './open-line.ts';
import { commandOutput } from './output/index.ts';

const PROGRESS_INTERVAL_MS = 100;
/** A screen shows no more than this at a time, however much a command prints. */
const PROGRESS_BYTES = 8192;

interface LiveOutput {
  /** A job goes on with it, if the command becomes one. */
  openLine: OpenLine;
  write(chunk: Uint8Array): void;
  /** The output is not complete if the command was stopped, or still runs. */
  finish(isComplete?: boolean): string;
}

/** Gathers a call's output for the model, and shows its latest part to the person now and then. */
export function liveOutput(context: ToolContext, line?: string): LiveOutput {
  const collector = commandOutput(context.host, line);
  const openLine = new OpenLine(context.host.secrets, (chunk) => collector.write(chunk));
  const decoder = new TextDecoder();
  let unshown = Buffer.alloc(0);
  let timer: NodeJS.Timeout | undefined;

  function show(): void {
    // A progress bar redraws its line after a carriage return.
    context.progress(decoder.decode(unshown, { stream: true }).split('\r').map(plainText).join('\r'));
    unshown = Buffer.alloc(0);
    timer = undefined;
  }

  return {
    openLine,
    write(chunk) {
      openLine.write(chunk);
      unshown = Buffer.concat([unshown, chunk.subarray(-PROGRESS_BYTES)]).subarray(-PROGRESS_BYTES);
      timer ??= setTimeout(show, PROGRESS_INTERVAL_MS);
    },
    finish(isComplete = true) {
      clearTimeout(timer);
      if (isComplete) openLine.end();
      else openLine.flush();
      return collector.finish();
    },
  };
}
