const SIGNAL_EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGQUIT: 131, SIGTERM: 143 } as const;

/**
 * Calls `exit` when the process is told to end or its terminal goes away, and returns the way to stop listening.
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
  // These stay, since restoring a terminal that is gone fails too.
  for (const stream of [process.stdin, process.stdout]) stream.on('error', () => exit(SIGNAL_EXIT_CODES.SIGHUP));
  return () => {
    for (const { signal, listener } of listeners) process.off(signal, listener);
  };
}
