import type { Json, JsonObject, Plugin, Tool } from '../../sdk/index.ts';
import type { CallOutcome } from '../scheduler/contract.ts';
import { SchemaUnmetError } from './stop-error.ts';

const NAME = 'StructuredOutput';
const MAX_FAILURES = 5;

/** Gets a turn's answer as JSON that matches a schema. The tool's input validation does the checking. */
export class StructuredOutput {
  value: Json | undefined;
  readonly plugin: Plugin;
  #failures = 0;

  constructor(given: JsonObject) {
    const schema = 'properties' in given ? { type: 'object', ...given } : given;
    // A tool's input must be a plain object, so any other schema goes inside one.
    const isWrapped = schema.type !== 'object' || ['anyOf', 'oneOf', 'allOf'].some((key) => key in schema);
    this.plugin = pluginWith({
      inputSchema: isWrapped ? wrap(schema) : schema,
      run: (input: JsonObject) => {
        this.value = isWrapped ? input.output : input;
        return 'Accepted. End your turn now.';
      },
    });
  }

  reset(): void {
    this.value = undefined;
    this.#failures = 0;
  }

  /** Hears of each step's calls, and throws once the model has used up its tries. */
  observe(outcomes: readonly CallOutcome[]): void {
    const wasTry = outcomes.length === 0 || outcomes.some(({ call }) => call.name === NAME);
    if (wasTry && this.value === undefined && ++this.#failures >= MAX_FAILURES) {
      throw new SchemaUnmetError(`The model gave no answer that matches --json-schema in ${MAX_FAILURES} tries.`);
    }
  }

  /** Why the turn may not end yet, if it may not. */
  objection(): string | undefined {
    return this.value === undefined ? `give your answer by calling ${NAME}.` : undefined;
  }
}

/** The tool as a manifest lists it when there is no schema. */
export const UNUSED_STRUCTURED_OUTPUT: Plugin = pluginWith({
  inputSchema: { type: 'object' },
  run: () => '',
  unavailable: () => 'It is offered with --json-schema.',
});

function pluginWith(parts: Pick<Tool, 'inputSchema' | 'run' | 'unavailable'>): Plugin {
  const description = 'Give your final answer in the required form. Call it once, when the work is done.';
  return {
    name: 'structured-output',
    tools: [
      {
        name: NAME,
        description,
        display: { verb: 'Answer' },
        requiredPermission: 'read-only',
        inHost: true,
        role: 'final-answer',
        mainAgentOnly: true,
        conversationOnly: true,
        ...parts,
      },
    ],
  };
}

/** References start from the top, so they get the way down to the schema's new place. */
function wrap({ $id: _base, $schema: _dialect, ...schema }: JsonObject): JsonObject {
  const output = JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    key === '$ref' && typeof value === 'string' ? value.replace(/^#(?=\/|$)/, '#/properties/output') : value,
  ) as Json;
  return { type: 'object', properties: { output }, required: ['output'] };
}
