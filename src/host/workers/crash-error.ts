/** The thread or process that ran a call is gone. The message is what the code did, as in "ran out of memory". */
export class CrashError extends Error {}
