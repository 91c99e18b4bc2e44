import { describeIssue } from '../../../lib/schema/validate.ts';
import { sessionServices, type CallerContext, type SessionServices } from '../pool/call-link.ts';
import { serviceArguments } from './wire.ts';

/** For one call. Later progress is dropped, and a later `state.set` fails. */
const MAX_PROGRESS_CHARS = 2 ** 20;
const MAX_STATE_CHARS = 2 ** 20;
const MAX_QUESTIONS = 50;

export type Serve = (service: keyof SessionServices, args: unknown[]) => Promise<unknown>;

/** The session's services as an untrusted process may use them: checked, bounded and under the plugin's name. */
export function guardedServices(plugin: string, context: CallerContext): Serve {
  const used = { progress: 0, state: 0, questions: 0 };
  function countQuestion(): void {
    if (++used.questions > MAX_QUESTIONS) throw new Error(`One call may ask at most ${MAX_QUESTIONS} questions.`);
  }
  const { lastSeen, recentlySeen } = sessionServices(context);
  const services: SessionServices = {
    lastSeen,
    recentlySeen,
    progress(text) {
      if (used.progress < MAX_PROGRESS_CHARS) context.progress(text.slice(0, MAX_PROGRESS_CHARS - used.progress));
      used.progress += text.length + 1;
    },
    getState: (key) => context.state.get(key),
    async setState(key, value) {
      used.state += JSON.stringify([key, value]).length;
      if (used.state > MAX_STATE_CHARS) throw new Error('One call may store at most 1 MB of state.');
      await context.state.set(key, value);
    },
    ask(question) {
      countQuestion();
      return context.ask({ ...question, text: `The plugin ${plugin} asks: ${question.text}` });
    },
    async authorize(input, mustAsk) {
      countQuestion();
      return (await context.authorize?.(input, mustAsk ?? undefined)) ?? false;
    },
  };
  return async (service, args) => {
    const { data, error } = serviceArguments[service].safeParse(args);
    if (error)
      throw new Error(`Invalid arguments for ${service}: ${error.issues.slice(0, 3).map(describeIssue).join('; ')}`);
    return (services[service] as (...checked: unknown[]) => unknown)(...data);
  };
}
