import vm from 'node:vm';
import { lazy } from './lazy.ts';

const runner = lazy(() => ({ context: vm.createContext(), script: new vm.Script('work()') }));

/** The result of synchronous work, or undefined if it was stopped after `ms`. That stops a regular expression too. */
export function runWithin<T extends object>(ms: number, work: () => T): T | undefined {
  const { context, script } = runner();
  try {
    return script.runInContext(Object.assign(context, { work }), { timeout: ms }) as T;
  } catch (error) {
    // The error belongs to the other context, so it is no instance of this one's Error.
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  } finally {
    context.work = undefined;
  }
}
