import { watchListeningPorts } from '../../../lib/net/listening-ports.ts';

const POLL_INTERVAL_MS = 1000;

type Listener = (reading: Promise<number[] | undefined>) => void;

const listeners = new Set<Listener>();
const changedPorts = watchListeningPorts();
let timer: NodeJS.Timeout | undefined;

function poll(): void {
  const reading = changedPorts();
  for (const listener of listeners) listener(reading);
}

/** Passes on each reading of the host's ports until the returned function is called. One poll serves the whole process. */
export function onHostPorts(listener: Listener): () => void {
  if (listeners.size === 0) timer = setInterval(poll, POLL_INTERVAL_MS).unref();
  listeners.add(listener);
  return () => {
    if (listeners.delete(listener) && listeners.size === 0) clearInterval(timer);
  };
}
