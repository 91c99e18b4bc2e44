const SIGNAL_EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 } as const;
const KEYBOARD_SIGNALS = new Set(['SIGINT', 'SIGQUIT']);

/**
 * Calls `exit` when the process is told to end or its terminal goes away. It returns the way to stop listening for the
 * keyboard's signals, with which a person can then cut a slow wind-up short. The others often arrive more than once.
 * `absorbInterrupt` returns true for a SIGINT that is not meant to end claw.
 */
export function onExitSignals(exit: (code: number) => void, absorbInterrupt: () => boolean): () => void {
  const listeners = Object.entries(SIGNAL_EXIT_CODES).map(([signal, code]) => {
    const listener = (): void => {
      if (signal !== 'SIGINT' || !absorbInterrupt()) exit(code);
    };
    process.on(signal, listener);
    return { signal, listener };
  });
  const hangUp = (): void => exit(SIGNAL_EXIT_CODES.SIGHUP);
  // These stay, since restoring a terminal that is gone fails too.
  for (const stream of [process.stdin, process.stdout]) stream.on('error', hangUp);
  // The input of a closed terminal can end before the signal comes, and Node would then find nothing left to wait for.
  process.stdin.on('end', hangUp);
  return () => {
    for (const { signal, listener } of listeners) if (KEYBOARD_SIGNALS.has(signal)) process.off(signal, listener);
  };
}
