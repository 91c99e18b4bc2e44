/**
 * Aborts when the process is asked to end, with the signal's name as the reason.
 * It keeps listening, because one Ctrl-C arrives twice when the launcher forwards signals.
 */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => stop.abort(name));
  return stop.signal;
}
