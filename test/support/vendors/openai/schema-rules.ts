import type { JsonObject } from '../../../../src/lib/json.ts';
import { hasType, propertyNames, requiredNames, subschemas } from '../json-schema.ts';
import { refuse } from './common.ts';

const NOT_AT_ROOT = ['oneOf', 'anyOf', 'allOf', 'enum', 'const', 'not'];
const NOT_WHEN_STRICT = ['oneOf', 'allOf', 'not', 'if', 'dependentRequired', 'patternProperties', 'propertyNames'];

/** Refuses the parameters of a function as OpenAI does. One such function fails the whole request. */
export function checkParameters(name: string, parameters: JsonObject, isStrict: boolean, param: string): void {
  const problem = problemOf(parameters, isStrict);
  if (problem) refuse(`Invalid schema for function '${name}': ${problem}.`, param, 'invalid_function_parameters');
}

function problemOf(root: JsonObject, isStrict: boolean): string | undefined {
  if (root.type !== 'object') {
    return `schema must be a JSON Schema of 'type: "object"', got 'type: ${JSON.stringify(root.type ?? 'None')}'`;
  }
  if (NOT_AT_ROOT.some((keyword) => keyword in root)) {
    return `schema must have type 'object' and not have '${NOT_AT_ROOT.join("'/'")}' at the top level`;
  }
  if (root.properties === undefined) return 'In context=(), object schema missing properties';
  for (const { schema, path } of subschemas(root)) {
    if (Array.isArray(schema.items)) return `${JSON.stringify(schema.items)} is not of type 'object', 'boolean'`;
    if (schema.required !== undefined && !Array.isArray(schema.required)) {
      return `${JSON.stringify(schema.required)} is not of type 'array'`;
    }
    const flag = [schema.exclusiveMinimum, schema.exclusiveMaximum].find((bound) => typeof bound === 'boolean');
    if (flag !== undefined) return `${flag ? 'True' : 'False'} is not of type 'number'`;
    const context = `In context=(${path.map((step) => `'${step}'`).join(', ')})`;
    if (hasType(schema, 'array') && schema.items === undefined) return `${context}, array schema missing items`;
    const problem = isStrict ? strictProblem(schema) : undefined;
    if (problem) return `${context}, ${problem}`;
  }
  return undefined;
}

function strictProblem(schema: JsonObject): string | undefined {
  const keyword = NOT_WHEN_STRICT.find((name) => name in schema);
  if (keyword) return `'${keyword}' is not permitted`;
  if (!['type', 'anyOf', '$ref'].some((name) => name in schema)) return "schema must have a 'type' key";
  if (!hasType(schema, 'object')) return undefined;
  if (schema.additionalProperties !== false) return "'additionalProperties' is required to be supplied and to be false";
  const optional = propertyNames(schema).find((name) => !requiredNames(schema).includes(name));
  return (
    optional &&
    `'required' is required to be supplied and to be an array including every key in properties. Missing '${optional}'`
  );
}
