import vm from 'node:vm';
import { Validator, type OutputUnit, type ValidationResult } from '@cfworker/json-schema';
import type { JsonObject } from '../json.ts';

const TIME_LIMIT_MS = 2000;
/** These only say that something inside them failed, which is reported too. */
const WRAPPERS = new Set(['properties', 'items', 'prefixItems', '$ref', 'allOf', 'additionalProperties']);

const validators = new WeakMap<JsonObject, Validator>();
const timed = { scope: vm.createContext(), script: new vm.Script('check()') };

/** What is wrong with an input under a plain JSON Schema, a line each. */
export function schemaProblems(schema: JsonObject, input: JsonObject): string[] {
  // The validator marks up the schema that it is given.
  const validator = validators.get(schema) ?? new Validator(structuredClone(schema), '2020-12', false);
  validators.set(schema, validator);
  // The schema is someone else's, and a pattern in it can backtrack for ever.
  timed.scope.check = () => validator.validate(input);
  const { errors } = timed.script.runInContext(timed.scope, { timeout: TIME_LIMIT_MS }) as ValidationResult;
  const causes = errors.filter(({ keyword }) => !WRAPPERS.has(keyword));
  return causes.filter((cause) => !isEcho(cause, causes)).map(describe);
}

/** The validator also reports a known field with a wrong value as an unknown field. */
function isEcho(error: OutputUnit, all: OutputUnit[]): boolean {
  const isInside = (other: OutputUnit): boolean =>
    `${other.instanceLocation}/`.startsWith(`${error.instanceLocation}/`);
  return error.keyword === 'false' && all.some((other) => other !== error && isInside(other));
}

function describe({ instanceLocation, keyword, error }: OutputUnit): string {
  const field = decodeURI(instanceLocation).slice('#/'.length).replaceAll('/', '.');
  const reason = keyword === 'false' ? 'not an allowed field' : error.replace(/^Instance /, '').replace(/\.$/, '');
  return field === '' ? reason : `${field}: ${reason}`;
}
